"""Tool calls as objects, in each provider's shape."""

from collections.abc import Mapping, Sequence
from typing import Any

from apizoo.reading.tools.call import ToolCall
from apizoo.reading.tools.values import check_nesting, json_object

WRAPPERS = ("function", "function_call", "functionCall", "toolUse")
ARGUMENT_KEYS = ("arguments", "parameters", "args", "input")
LABELS = frozenset({"name", "tool_name", "type", "id", "call_id", "tool_call_id", "toolUseId", "index", "status"})
_TEXT_TYPES = ("text", "output_text", "message", "refusal", "thinking", "redacted_thinking", "reasoning")
_TEXT_KEYS = ("text", "thought", "thoughtSignature", "thought_signature", "reasoningContent")


def read_native(calls: Sequence[Mapping[str, Any]]) -> list[ToolCall]:
    """One call for each item that is not a block of text or reasoning."""
    return [read_call(call) for call in calls if not _is_text(call)]


def read_call(call: object) -> ToolCall:
    if not isinstance(call, Mapping):
        return ToolCall(None, None)
    call = unwrap(call)
    name = call.get("name", call.get("tool_name"))
    if not isinstance(name, str) or not name:
        return ToolCall(None, None)
    return ToolCall(name, _arguments(call))


def unwrap(call: Mapping[str, Any]) -> Mapping[str, Any]:
    """The object that holds the name and the arguments."""
    return next((call[key] for key in (*WRAPPERS, "custom") if isinstance(call.get(key), Mapping)), call)


def _arguments(call: Mapping[str, Any]) -> dict[str, object] | None:
    given = [call[key] for key in ARGUMENT_KEYS if call.get(key) is not None]
    if not given:
        understood = all(key in LABELS or value is None for key, value in call.items())
        return {} if understood else None
    value = next(filter(None, given), given[0])
    if isinstance(value, str):
        value = json_object(value) if value.strip() else {}
    if not isinstance(value, Mapping):
        return None
    check_nesting(value)
    return {str(key): item for key, item in value.items()}


def _is_text(block: object) -> bool:
    if not isinstance(block, Mapping) or any(block.get(key) is not None for key in (*WRAPPERS, "name")):
        return False
    return block.get("type") in _TEXT_TYPES or any(block.get(key) is not None for key in _TEXT_KEYS)

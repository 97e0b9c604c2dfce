"""Tool calls that come as objects, ready to be checked."""

from collections.abc import Mapping, Sequence
from typing import Any

from apizoo.messages.calls import LABELS, decode_call, unwrap
from apizoo.messages.decoding import read_reply
from apizoo.reading.tools.call import ToolCall
from apizoo.reading.tools.values import check_nesting, json_object


def read_native(calls: Sequence[Mapping[str, Any]]) -> list[ToolCall]:
    """One call for each item that is not a block of text or reasoning."""
    return [read_call(call) for call in calls if not _is_no_call(call)]


def read_call(written: object) -> ToolCall:
    if not isinstance(written, Mapping) or not (call := decode_call(written)).name:
        return ToolCall(None, None)
    arguments = call.arguments
    if arguments is None and all(key in LABELS or value is None for key, value in unwrap(written).items()):
        arguments = {}
    if isinstance(arguments, str):
        arguments = json_object(arguments) if arguments.strip() else {}
    if not isinstance(arguments, Mapping):
        return ToolCall(call.name, None)
    check_nesting(arguments)
    return ToolCall(call.name, {str(key): item for key, item in arguments.items()})


def _is_no_call(item: object) -> bool:
    if not isinstance(item, dict) or not any(item.values()) or unwrap(item).get("name") is not None:
        return False
    message = read_reply([item if item.get("type") else {"content": item}], None)
    return not (message.calls or message.error)

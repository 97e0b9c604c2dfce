"""The object that stands for a tool call. Providers differ only in its keys."""

from collections.abc import Mapping
from typing import Any

from apizoo.conversation import MessageCall
from apizoo.messages.fields import text_of

WRAPPERS = ("function", "function_call", "functionCall", "toolUse", "custom")
ARGUMENT_KEYS = ("arguments", "parameters", "args", "input")
ID_KEYS = ("call_id", "tool_call_id", "tool_use_id", "toolUseId", "id")  # an item with a `call_id` has its own `id`
LABELS = frozenset({"name", "tool_name", "type", "index", "status", *ID_KEYS})


def unwrap(written: Mapping[str, Any]) -> Mapping[str, Any]:
    """The object that holds the name and the arguments."""
    return next((written[key] for key in WRAPPERS if isinstance(written.get(key), Mapping)), written)


def decode_call(written: Mapping[str, Any]) -> MessageCall:
    """Its name and its arguments are None where it has none under a known key."""
    call = unwrap(written)
    given = [call[key] for key in ARGUMENT_KEYS if call.get(key) is not None]
    return MessageCall(
        text_of(call, "name", "tool_name"),
        next(filter(None, given), given[0]) if given else None,
        text_of(call, "namespace"),
        is_built_in=bool(call.get("toolset_name")),
        id=text_of(written, *ID_KEYS) or text_of(call, *ID_KEYS),
    )

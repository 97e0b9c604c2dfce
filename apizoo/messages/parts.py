"""What a part of a message adds to it. The providers' tables say which part is which."""

from collections.abc import Callable
from typing import Any

from apizoo.conversation import Message, MessageCall, ToolResult
from apizoo.messages.calls import ID_KEYS, decode_call, unwrap
from apizoo.messages.fields import UnreadableError, first, objects, shown, text_of

Part = dict[str, Any]
PartReader = Callable[[Message, Any], None]

_ABOUT_A_CALL = ("caller", "cache_control")


def add_text(message: Message, part: Part) -> None:
    if not isinstance(text := first(part, "text", "content", "refusal"), str):
        raise UnreadableError(f"a part of type '{part.get('type', 'text')}' has no text")
    message.texts.append(text)


def add_call(message: Message, part: Part) -> None:
    call, fields = decode_call(part), unwrap(part)
    if not call.name:
        raise UnreadableError(f"a tool call has no name: {shown(part)}")
    if first(fields, "partialArgs", "partial_args") or first(fields, "willContinue", "will_continue"):
        raise UnreadableError("the call is a piece of a stream; log the whole response")
    if call.arguments is None and any(isinstance(fields[key], dict) for key in fields if key not in _ABOUT_A_CALL):
        raise UnreadableError(f"the arguments of a call are in no field that is understood: {shown(part)}")
    message.calls.append(call)


def add_built_in_call(message: Message, part: Part) -> None:
    name = text_of(part, "name") or part["type"].removesuffix("_call")
    arguments = first(part, "input", "arguments", "action")
    message.calls.append(MessageCall(name, arguments, is_built_in=True, id=text_of(part, *ID_KEYS)))


def add_result(message: Message, part: Part) -> None:
    is_error = part.get("is_error") is True or part.get("status") == "error"
    content = first(part, "content", "output", "response", "result")
    message.results.append(ToolResult(text_of(part, *ID_KEYS), content, is_error))


def note_other_content(message: Message, part: Any) -> None:
    message.has_other_content = True


def pass_over(message: Message, part: Any) -> None:
    """Reasoning and bookkeeping."""


def for_each(field: str, add: PartReader) -> PartReader:
    """A reader of a field that holds one part, or a list of them."""

    def add_each(message: Message, value: Any) -> None:
        for part in objects(value, field):
            add(message, part)

    return add_each

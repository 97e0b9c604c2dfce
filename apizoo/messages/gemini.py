"""Gemini's parts, which have no `type`, by the field that is set."""

from typing import Any

from apizoo.conversation import Message, MessageCall
from apizoo.messages.fields import UnreadableError, shown, text_of
from apizoo.messages.parts import (
    Part,
    PartReader,
    add_call,
    add_result,
    add_text,
    for_each,
    note_other_content,
    pass_over,
)


def _add_code(message: Message, value: Any) -> None:
    message.calls.append(MessageCall("code_execution", value, is_built_in=True))


def _add_built_in_call(message: Message, call: Part) -> None:
    if not (name := text_of(call, "toolType", "tool_type")):
        raise UnreadableError(f"a 'toolCall' has no 'toolType': {shown(call)}")
    message.calls.append(MessageCall(name.lower(), call.get("args"), is_built_in=True, id=text_of(call, "id")))


FIELDS: dict[str, PartReader] = {
    "text": lambda message, text: add_text(message, {"text": text}),
    "functioncall": for_each("functionCall", add_call),
    "executablecode": _add_code,
    "toolcall": for_each("toolCall", _add_built_in_call),
    **dict.fromkeys(
        ("functionresponse", "toolresponse", "codeexecutionresult"), for_each("functionResponse", add_result)
    ),
    **dict.fromkeys(("inlinedata", "filedata"), note_other_content),
    **dict.fromkeys(("thought", "thoughtsignature"), pass_over),
}

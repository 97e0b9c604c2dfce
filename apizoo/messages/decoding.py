"""Reading messages. A part that is not known may be a call, so none is passed over."""

from typing import Any

from apizoo.conversation import Conversation, Message, MessageCall, Role
from apizoo.messages import anthropic, bedrock, gemini, openai, telemetry
from apizoo.messages.fields import UnreadableError, first, objects, shown, text_of
from apizoo.messages.parts import add_built_in_call, add_call, add_result

FINISH_KEYS = ("finish_reason", "finishReason", "stop_reason")
ROLES: dict[str, Role] = {
    **dict.fromkeys(("system", "developer"), "system"),
    "user": "user",
    **dict.fromkeys(("assistant", "model"), "assistant"),
    **dict.fromkeys(("tool", "function", "ipython"), "tool"),
}

_BY_TYPE = openai.PARTS | anthropic.PARTS | telemetry.PARTS
_BY_FIELD = gemini.FIELDS | bedrock.FIELDS
_RESULT_ENDINGS = ("_output", "_result", "_response")
_CALL_KEYS = ("tool_calls", "function_call")
_MESSAGE_KEYS = ("content", "parts", "refusal", "audio", "reasoning", "reasoning_content", *_CALL_KEYS)
_CUT_OFF = ("length", "max_tokens", "max_output_tokens", "model_context_window_exceeded")
_CALLING = ("tool_calls", "tool_call", "tool_use", "function_call", "unexpected_tool_call", "too_many_tool_calls")
_FAILED = ("error", "failed", "cancelled", "queued", "in_progress", "malformed_response")


def read_conversation(written: list[Any]) -> Conversation:
    """Nothing is raised: a message that cannot be read whole has an `error`."""
    messages: list[Message] = []
    follows_item = False
    for each in written:
        role = _role(each)
        # The Responses API spreads one turn over several items, of which only the message has a role.
        is_item = role == "assistant" and not each.get("role")
        if not (messages and messages[-1].role == role == "assistant" and (is_item or follows_item)):
            messages.append(Message(role))
        follows_item = is_item
        if role == "unknown":
            messages[-1].error = f"a message has no role that is understood: {shown(each)}"
        else:
            _add_message(messages[-1], each)
            _finish(messages[-1], text_of(each, *FINISH_KEYS))
    return Conversation(messages)


def read_reply(written: list[dict[str, Any]], finish_reason: str | None) -> Message:
    """One message from messages or items that are all the assistant's."""
    message = Message()
    for each in written:
        _add_message(message, each)
    _finish(message, finish_reason)
    return message


def read_content(content: Any) -> Message:
    """Text, a part or a list of parts."""
    message = Message()
    _add_content(message, content)
    return message


def _role(written: Any) -> Role:
    if not isinstance(written, dict):
        return "unknown"
    kind = text_of(written, "type") or ""
    if kind in openai.INPUT_ITEMS or kind.endswith(_RESULT_ENDINGS):
        return "tool"
    if role := text_of(written, "role"):
        return ROLES.get(role.strip().lower(), "unknown")
    if kind in openai.ASSISTANT_ITEMS or kind.endswith("_call"):
        return "assistant"
    return "user" if "parts" in written else "unknown"  # Gemini's default


def _add_message(message: Message, written: dict[str, Any]) -> None:
    kind = text_of(written, "type")
    has_content = "content" in written or "parts" in written
    message.model = text_of(written, "model") or message.model
    if kind not in (None, "message") and (not has_content or kind == "reasoning" or kind.endswith(_RESULT_ENDINGS)):
        _add_content(message, written)
    elif message.role == "tool" and "parts" not in written:
        add_result(message, written)
    else:
        _add_content(message, first(written, "content", "parts", "refusal"))
        try:
            _add_listed_calls(message, written)
        except UnreadableError as error:
            message.error = message.error or str(error)


def _add_listed_calls(message: Message, written: dict[str, Any]) -> None:
    for name, value in written.items():
        if value and name not in _CALL_KEYS and name.lower().endswith(("call", "calls", "tool_use")):
            raise UnreadableError(f"the message has a field '{name}', which is not understood")
    if written.keys().isdisjoint(_MESSAGE_KEYS):
        raise UnreadableError(f"the message has no content and no tool calls: {shown(written)}")
    # Some gateways keep a call both as a block and in `tool_calls`.
    in_content = {call.id for call in message.calls if call.id}
    calls = objects(written.get("tool_calls"), "tool_calls") or objects(written.get("function_call"), "function_call")
    for call in calls:
        if text_of(call, "id") not in in_content:
            add_call(message, call)


def _add_content(message: Message, content: Any) -> None:
    for part in content if isinstance(content, list) else () if content is None else [content]:
        try:
            _add_part(message, part)
        except UnreadableError as error:
            message.error = message.error or str(error)


def _add_part(message: Message, part: Any) -> None:
    if isinstance(part, str):
        message.texts.append(part)
    elif not isinstance(part, dict):
        raise UnreadableError(f"content must be text or an object, not {shown(part)}")
    elif not (kind := text_of(part, "type")):
        _add_fields(message, part)
    elif kind in _BY_TYPE:
        _BY_TYPE[kind](message, part)
    elif kind.endswith("_call"):
        add_built_in_call(message, part)
    elif kind.endswith(_RESULT_ENDINGS):
        add_result(message, part)
    else:
        raise UnreadableError(f"a part of type {shown(kind)} is not understood")


def _add_fields(message: Message, part: dict[str, Any]) -> None:
    """A REST API writes `functionCall`; its Python SDK writes `function_call`, and null for all that is unset."""
    fields = {name.replace("_", "").lower(): value for name, value in part.items() if value is not None}
    if fields and fields.keys().isdisjoint(_BY_FIELD):
        raise UnreadableError(f"a part is not understood: {shown(part)}")
    if fields.get("thought"):
        fields.pop("text", None)
    for name, value in fields.items():
        if name in _BY_FIELD:
            _BY_FIELD[name](message, value)


def _finish(message: Message, written: str | None) -> None:
    """The reason for stopping may tell of a call that the message does not hold."""
    if not written:
        return
    reason = written.lower()
    message.finish_reason = "length" if reason in _CUT_OFF else reason
    if reason == "malformed_function_call":
        message.calls.append(MessageCall(None, None))
    elif reason in _FAILED or (reason in _CALLING and not message.calls):
        message.error = message.error or f"the turn ended with '{written}', and the log does not hold all of it"

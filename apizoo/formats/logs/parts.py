"""One assistant message as text and calls. A part that is not known may be a call, so none is passed over."""

from typing import Any

from apizoo.formats.logs.turn import LoggedCall, Turn, UnreadableError, first, objects, shown, text_of

_TEXT = ("text", "output_text", "input_text", "refusal")
_CALLS = ("function", "custom", "function_call", "custom_tool_call", "tool_use", "tool_call")
# Calls to a provider's own tools, besides the Responses API's `*_call`.
_BUILT_IN = ("server_tool_use", "mcp_tool_use", "mcp_approval_request", "program")
# Reasoning, media and bookkeeping.
_NO_CALL = (
    *("thinking", "redacted_thinking", "reasoning", "reasoning_deadline", "compaction", "fallback"),
    *("image", "image_url", "audio", "output_audio", "blob", "file", "uri", "container_upload"),
    *("mcp_list_tools", "mcp_tool_listing", "additional_tools", "current_time_reminder", "configuration_update"),
)
RESULT_ENDINGS = ("_output", "_result", "_response")
_ABOUT_A_CALL = ("caller", "cache_control")
_MESSAGE_CALLS = ("tool_calls", "function_call")
_MESSAGE_FIELDS = ("content", "parts", "refusal", "audio", "reasoning", "reasoning_content", *_MESSAGE_CALLS)
_GEMINI_NO_CALL = {
    *("text", "thought", "thoughtsignature", "inlinedata", "filedata"),
    *("functionresponse", "toolresponse", "codeexecutionresult"),
}


def add_message(turn: Turn, message: dict[str, Any]) -> None:
    """Add a message, or an item of the Responses API, to the turn."""
    if message.get("type") not in (None, "message") and not any(name in message for name in _MESSAGE_FIELDS[:2]):
        return _add_part(turn, message)
    if message.get("type") == "reasoning":
        return None
    for name, value in message.items():
        if value and name not in _MESSAGE_CALLS and name.lower().endswith(("call", "calls", "tool_use")):
            raise UnreadableError(f"the message has a field '{name}', which is not understood")
    if not any(name in message for name in _MESSAGE_FIELDS):
        raise UnreadableError(f"the message has no content and no tool calls: {shown(message)}")
    content = first(message, "content", "parts", "refusal")
    for part in content if isinstance(content, list) else () if content is None else [content]:
        _add_part(turn, part)
    calls = objects(message.get("tool_calls"), "tool_calls") or objects(message.get("function_call"), "function_call")
    # Some gateways keep a call both as a block and in `tool_calls`.
    in_content = {part.get("id") for part in content if _is_identified_call(part)} if isinstance(content, list) else ()
    turn.calls += [_call(call) for call in calls if text_of(call, "id") not in in_content]
    return None


def user_text(message: dict[str, Any]) -> str:
    content = first(message, "content", "parts")
    parts = content if isinstance(content, list) else [content]
    texts = (
        text_of(part, "text", "content") if isinstance(part, dict) and part.get("type", "text") in _TEXT else part
        for part in parts
    )
    return "\n".join(text for text in texts if isinstance(text, str))


def _is_identified_call(part: Any) -> bool:
    return isinstance(part, dict) and part.get("type") in _CALLS and isinstance(part.get("id"), str)


def _add_part(turn: Turn, part: Any) -> None:
    if isinstance(part, str):
        turn.texts.append(part)
    elif not isinstance(part, dict):
        raise UnreadableError(f"content must be text or an object, not {shown(part)}")
    elif not (kind := text_of(part, "type")):
        _add_gemini_part(turn, part)
    elif kind in _TEXT:
        if not isinstance(text := first(part, "text", "content", "refusal"), str):
            raise UnreadableError(f"a part of type '{kind}' has no text")
        turn.texts.append(text)
    elif kind in _CALLS:
        turn.calls.append(_call(part))
    elif kind in _BUILT_IN or kind.endswith("_call"):
        name = text_of(part, "name") or kind.removesuffix("_call")
        turn.calls.append(LoggedCall(name, first(part, "input", "arguments", "action"), is_built_in=True))
    elif kind not in _NO_CALL and not kind.endswith(RESULT_ENDINGS):
        raise UnreadableError(f"a part of type {shown(kind)} is not understood")


def _add_gemini_part(turn: Turn, part: dict[str, Any]) -> None:
    """Its REST API writes `functionCall`; its Python SDK writes `function_call`, and null for all that is unset."""
    fields = {name.replace("_", "").lower(): value for name, value in part.items() if value is not None}
    if "functioncall" in fields:
        turn.calls += map(_call, objects(fields["functioncall"], "functionCall"))
    elif "executablecode" in fields:
        turn.calls.append(LoggedCall("code_execution", fields["executablecode"], is_built_in=True))
    elif "toolcall" in fields:
        for call in objects(fields["toolcall"], "toolCall"):
            if not (name := text_of(call, "toolType", "tool_type")):
                raise UnreadableError(f"a 'toolCall' has no 'toolType': {shown(call)}")
            turn.calls.append(LoggedCall(name.lower(), call.get("args"), is_built_in=True))
    elif fields and _GEMINI_NO_CALL.isdisjoint(fields):
        raise UnreadableError(f"a part is not understood: {shown(part)}")
    elif "text" in fields and not fields.get("thought"):
        _add_part(turn, {"type": "text", "text": fields["text"]})


def _call(logged: dict[str, Any]) -> LoggedCall:
    call = inner if isinstance(inner := first(logged, "function", "custom"), dict) else logged
    if not (name := text_of(call, "name")):
        raise UnreadableError(f"a tool call has no name: {shown(logged)}")
    if first(call, "partialArgs", "partial_args") or first(call, "willContinue", "will_continue"):
        raise UnreadableError("the call is a piece of a stream; log the whole response")
    arguments = first(call, "arguments", "input", "args", "parameters")
    if arguments is None and any(isinstance(value, dict) for key, value in call.items() if key not in _ABOUT_A_CALL):
        raise UnreadableError(f"the arguments of a call are in no field that is understood: {shown(logged)}")
    return LoggedCall(name, arguments, text_of(call, "namespace"), is_built_in=bool(call.get("toolset_name")))

"""The assistant's turns in a list of messages, and in a response."""

from typing import Any

from apizoo.formats.logs.parts import RESULT_ENDINGS, add_message, user_text
from apizoo.formats.logs.turn import LoggedCall, Turn, UnreadableError, first, objects, shown, text_of

_ASSISTANT = ("assistant", "model")
_OTHERS = ("user", "system", "developer", "tool", "function", "ipython")
_INPUT_ITEMS = ("item_reference", "additional_tools", "compaction", "compaction_trigger", "mcp_list_tools")
_FINISH = ("finish_reason", "finishReason", "stop_reason")
_CUT_OFF = ("length", "max_tokens", "max_output_tokens", "model_context_window_exceeded")
_CALLING = ("tool_calls", "tool_call", "tool_use", "function_call", "unexpected_tool_call", "too_many_tool_calls")
_FAILED = ("error", "failed", "cancelled", "queued", "in_progress", "malformed_response")


def read_messages(messages: list[Any]) -> tuple[list[Turn], str]:
    """The assistant's turns, and the user's last words."""
    turns: list[Turn] = []
    question, is_open, follows_item = "", False, False
    for message in messages:
        role = _role(message)
        if role in _OTHERS:
            question = (user_text(message) if role == "user" else "") or question
            is_open = False
            continue
        # The Responses API spreads one turn over several items, of which only the message has a role.
        is_item = role in _ASSISTANT and not message.get("role")
        if not (is_open and (is_item or follows_item)):
            turns.append(Turn(question=question))
        is_open, follows_item = role in _ASSISTANT, is_item
        if is_open:
            _add(turns[-1], [message])
            _finish(turns[-1], text_of(message, *_FINISH))
        else:
            turns[-1].error = f"a message has no role that is understood: {shown(message)}"
    return turns, question


def read_response(response: Any) -> list[Turn]:
    """A turn for each choice or candidate."""
    if isinstance(response, str):
        if response.lstrip().startswith(("data:", "event:", "{", "[")):
            raise UnreadableError(f"the response is a stream, or JSON that was cut short: {shown(response)}")
        return [Turn([response])]
    if isinstance(response, list):
        response = {"output": response}
    if not isinstance(response, dict):
        raise UnreadableError("the request has no response")
    if response.get("error"):
        raise UnreadableError(f"the request failed: {shown(response['error'])}")
    if choices := objects(first(response, "choices", "candidates"), "choices"):
        return [*map(_choice, choices)]
    if response.get("role") in _ASSISTANT:
        return [read_reply([response], text_of(response, *_FINISH))]
    if isinstance(output := response.get("output"), list):
        details = response.get("incomplete_details")
        reason = text_of(details, "reason") if isinstance(details, dict) else None
        return [read_reply(objects(output, "output"), reason or text_of(response, "status"))]
    raise UnreadableError(f"the response has no choices, candidates, content or output: {shown(response)}")


def read_reply(messages: list[dict[str, Any]], finish_reason: str | None) -> Turn:
    """One turn from messages that are all the assistant's."""
    _add(turn := Turn(), messages)
    _finish(turn, finish_reason)
    return turn


def _choice(choice: dict[str, Any]) -> Turn:
    message, reason = first(choice, "message", "content"), text_of(choice, *_FINISH)
    if isinstance(message, dict):
        return read_reply([{"parts": None, **message} if "content" in choice else message], reason)
    if choice.get("delta") is not None:
        return Turn(error="the response is a piece of a stream; log the whole response")
    if isinstance(choice.get("text"), str):
        return read_reply([{"content": choice["text"]}], reason)
    if message is None and reason and reason.isupper():  # Gemini leaves out the content that it withholds
        return read_reply([], reason)
    return Turn(error=f"a choice has no message: {shown(choice)}")


def _role(message: Any) -> str | None:
    if not isinstance(message, dict):
        return None
    kind = text_of(message, "type") or ""
    if kind in _INPUT_ITEMS or kind.endswith(RESULT_ENDINGS):
        return "tool"
    if role := text_of(message, "role"):
        return role.strip().lower()
    if kind in ("reasoning", "program", "mcp_approval_request") or kind.endswith("_call"):
        return "assistant"
    return "user" if "parts" in message else None  # Gemini's default


def _add(turn: Turn, messages: list[dict[str, Any]]) -> None:
    try:
        for message in messages:
            add_message(turn, message)
            turn.model = text_of(message, "model") or turn.model
    except UnreadableError as error:
        turn.error = turn.error or str(error)


def _finish(turn: Turn, logged: str | None) -> None:
    """The reason for stopping may tell of a call that the log does not hold."""
    if not logged:
        return
    reason = logged.lower()
    turn.finish_reason = "length" if reason in _CUT_OFF else reason
    if reason == "malformed_function_call":
        turn.calls.append(LoggedCall(None, None))
    elif reason in _FAILED or (reason in _CALLING and not turn.calls):
        turn.error = turn.error or f"the turn ended with '{logged}', and the log does not hold all of it"

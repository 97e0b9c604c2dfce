"""A task's conversation so far, from any provider's messages into OpenAI's."""

import json
from typing import Any

from apizoo.conversation import Conversation, Message, MessageCall, ToolResult
from apizoo.messages.decoding import ROLES, read_content, read_conversation
from apizoo.messages.fields import UnreadableError, decoded, objects, shown


def read_history(written: Any, system: Any = None) -> tuple[dict[str, Any], ...]:
    """`system` is a prompt that stands beside the messages. Raises UnreadableError for what could not be sent."""
    written = decoded(written)
    if isinstance(written, list) and len(written) == 1 and isinstance(written[0], list):  # BFCL's one turn
        written = written[0]
    opening = [{"role": "system", "content": system}] if system else []
    conversation = read_conversation([*opening, *objects(written, "messages")])
    history: list[dict[str, Any]] = []
    for message in conversation.messages:
        _check_message(message)
        history += ({"role": "tool", "content": _result_text(result)} for result in message.results)
        if message.calls:
            message.calls = [
                call._replace(id=call.id or f"h{len(history):05}{place:03}") for place, call in enumerate(message.calls)
            ]
            history.append({"role": "assistant", "content": message.text, "tool_calls": [*map(_call, message.calls)]})
        elif message.role != "tool" and (message.text or not message.results):
            history.append({"role": message.role, "content": message.text})
    if not any(turn["role"] == "user" for turn in history) or history[-1]["role"] not in ("user", "tool"):
        raise UnreadableError("'messages' must hold a turn of the user, and end with one or with a tool's result")
    results = (turn for turn in history if turn["role"] == "tool")
    for result, call_id in zip(results, _answered_calls(conversation), strict=True):
        result["tool_call_id"] = call_id
    return tuple(history)


def _check_message(message: Message) -> None:
    if message.role == "unknown":
        raise UnreadableError(f"a message's role must be one of {', '.join(ROLES)}; {message.error}")
    if message.error or message.has_other_content or any(call.is_built_in for call in message.calls):
        cause = f": {message.error}" if message.error else ""
        raise UnreadableError(f"a message may hold only text, calls to the task's tools and their results{cause}")


def _result_text(result: ToolResult) -> str:
    if isinstance(result.content, dict) and "type" not in result.content:  # not yet written as text
        return json.dumps(result.content)
    _check_message(content := read_content(result.content))
    return content.text


def _call(call: MessageCall) -> dict[str, Any]:
    if not isinstance(arguments := decoded(call.arguments or {}), dict):
        raise UnreadableError(f"the arguments of a call to {call.name} must be a JSON object, not {shown(arguments)}")
    function = {"name": call.name, "arguments": json.dumps(arguments, ensure_ascii=False)}
    return {"id": call.id, "type": "function", "function": function}


def _answered_calls(conversation: Conversation) -> list[str | None]:
    """The id of each result's call. Servers refuse a call with no result."""
    ids = []
    for call, result in conversation.exchanges():
        if call is None:
            raise UnreadableError(f"a tool's result follows no call of its id: {shown(result and result.content)}")
        if result is None:
            raise UnreadableError(f"the tool call '{call.id}' in 'messages' has no result")
        ids.append(call.id)
    return ids

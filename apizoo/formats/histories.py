"""A task's conversation so far, from OpenAI's or Anthropic's messages into OpenAI's."""

import json
from collections.abc import Iterator
from typing import Any

from apizoo.formats.logs import UnreadableError
from apizoo.formats.logs.turn import decoded, first, objects, shown, text_of

Message = dict[str, Any]

_ROLES = {"system": "system", "developer": "system", "user": "user", "assistant": "assistant", "tool": "tool"}
_TEXT = ("text", "input_text", "output_text")
_REASONING = ("thinking", "redacted_thinking")


def read_history(written: Any, system: Any = None) -> tuple[Message, ...]:
    """`system` is a prompt that stands beside the messages. Raises UnreadableError for what could not be sent."""
    written = decoded(written)
    if isinstance(written, list) and len(written) == 1 and isinstance(written[0], list):  # BFCL's one turn
        written = written[0]
    given = [*([{"role": "system", "content": system}] if system else []), *objects(written, "messages")]
    history = [turn for message in given for turn in _turns(message)]
    if not any(turn["role"] == "user" for turn in history) or history[-1]["role"] not in ("user", "tool"):
        raise UnreadableError("'messages' must hold a turn of the user, and end with one or with a tool's result")
    _pair_results(history)
    return tuple(history)


def _turns(message: Message) -> Iterator[Message]:
    if not (role := _ROLES.get(text_of(message, "role") or "")):
        raise UnreadableError(f"a message's role must be one of {', '.join(_ROLES)}: {shown(message)}")
    if message.get("function_call"):
        raise UnreadableError("a message has a 'function_call'; write it under 'tool_calls'")
    blocks = _blocks(message.get("content"))
    calls = [*objects(message.get("tool_calls"), "tool_calls"), *_of_type(blocks, "tool_use")]
    results = _of_type(blocks, "tool_result")
    text = _text([block for block in blocks if block.get("type") not in ("tool_use", "tool_result", *_REASONING)])
    for result in results:
        yield _result(_text(_blocks(result.get("content"))), text_of(result, "tool_use_id"))
    if role == "tool":
        yield _result(text, text_of(message, "tool_call_id"))
    elif calls:
        yield {"role": "assistant", "content": text, "tool_calls": [*map(_call, calls)]}
    elif text or not results:
        yield {"role": role, "content": text}


def _blocks(content: Any) -> list[Message]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    if isinstance(content, dict) and "type" not in content:  # a tool's result, not yet written as text
        return _blocks(json.dumps(content))
    return objects(content, "content")


def _of_type(blocks: list[Message], kind: str) -> list[Message]:
    return [block for block in blocks if block.get("type") == kind]


def _text(blocks: list[Message]) -> str:
    for block in blocks:
        if block.get("type") not in _TEXT or not isinstance(block.get("text"), str):
            raise UnreadableError(f"a message may hold only text, tool calls and their results, not {shown(block)}")
    return "\n".join(block["text"] for block in blocks)


def _call(written: Message) -> Message:
    function = written["function"] if isinstance(written.get("function"), dict) else written
    name, arguments = text_of(function, "name"), decoded(first(function, "arguments", "input") or {})
    if not name or not isinstance(arguments, dict):
        raise UnreadableError(f"a tool call needs a name, and arguments that are a JSON object: {shown(written)}")
    called = {"name": name, "arguments": json.dumps(arguments, ensure_ascii=False)}
    return {"id": text_of(written, "id"), "type": "function", "function": called}


def _result(text: str, call_id: str | None) -> Message:
    return {"role": "tool", "content": text, "tool_call_id": call_id}


def _pair_results(history: list[Message]) -> None:
    """Servers refuse a call with no result. Missing ids are filled in, in order."""
    waiting: list[str] = []
    for number, turn in enumerate([*history, {"role": "assistant"}]):
        if turn["role"] == "tool":
            turn["tool_call_id"] = turn["tool_call_id"] or next(iter(waiting), None)
            if turn["tool_call_id"] not in waiting:
                raise UnreadableError(f"a tool's result follows no call of its id: {shown(turn['content'])}")
            waiting.remove(turn["tool_call_id"])
            continue
        if waiting:
            raise UnreadableError(f"the tool call '{waiting[0]}' in 'messages' has no result")
        for place, call in enumerate(turn.get("tool_calls", ())):
            call["id"] = call["id"] or f"h{number:05}{place:03}"
            waiting.append(call["id"])

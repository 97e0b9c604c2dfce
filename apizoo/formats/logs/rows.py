"""The conversations of one row: a whole one, a request with its response, or spans."""

from collections.abc import Iterator
from typing import Any

from apizoo.conversation import Message
from apizoo.formats.logs.spans import is_telemetry, read_spans
from apizoo.formats.logs.turn import Turns, all_turns, replies_to
from apizoo.messages.decoding import read_conversation
from apizoo.messages.fields import UnreadableError, decoded, first, shown, text_of
from apizoo.messages.responses import read_response

_MESSAGES = ("messages", "contents", "input")
_REPLIES = ("response", "choices", "candidates", "output", "role")
_MODEL = ("model", "modelVersion", "model_version")


def find_turns(row: dict[str, Any]) -> list[Turns]:
    """Those of each conversation in the row."""
    for has_shape, read in _SHAPES:
        if has_shape(row):
            return [*read(row)]
    raise UnreadableError(f"the row has no messages, request, response or span; its fields are {shown([*row])}")


def _is_request(row: dict[str, Any]) -> bool:
    return first(row, "request", *_MESSAGES, *_REPLIES) is not None


def _read_request(row: dict[str, Any]) -> Iterator[Turns]:
    """With no response beside it, its messages are a whole conversation."""
    request = _body(row.get("request", {}))
    if not isinstance(request, dict | None):
        raise UnreadableError(f"'request' must be an object, not {shown(request)}")
    request = row | (request or {})
    messages = _messages(first(request, *_MESSAGES))
    conversation, model = read_conversation(messages), text_of(request, *_MODEL)
    if "response" not in row and first(row, "request", *_REPLIES) is None:
        yield all_turns(conversation, model, _tools(request, {}, messages))
        return
    response = _response(row)
    try:
        replies = read_response(response)
    except UnreadableError as error:
        replies = [Message(error=str(error))]
    fields = response if isinstance(response, dict) else {}
    yield replies_to(conversation, replies, text_of(fields, *_MODEL) or model, _tools(request, fields, messages))


# For each shape of row: how it is told, and its reader.
_SHAPES = ((_is_request, _read_request), (is_telemetry, read_spans))


def _response(row: dict[str, Any]) -> Any:
    if row.get("response") is not None:
        return _body(row["response"])
    if not isinstance(row.get("output"), list | None):
        return decoded(row["output"])
    return row if first(row, "error", *_REPLIES) is not None else None


def _body(value: Any) -> Any:
    """Batch files and proxies keep a request or a response under `body`."""
    value = decoded(value)
    return decoded(value["body"]) if isinstance(value, dict) and value.get("body") else value


def _messages(logged: Any) -> list[Any]:
    messages = decoded(logged)
    if isinstance(messages, list):
        return [{"role": "user", "content": each} if isinstance(each, str) else each for each in messages]
    if isinstance(messages, str) and not messages.lstrip().startswith("[{"):
        return [{"role": "user", "content": messages}]
    return [] if messages is None else [messages]


def _tools(request: dict[str, Any], response: dict[str, Any], messages: list[Any]) -> Any:
    """Those of the request, and those that were loaded along the way."""
    config = request.get("config")  # Gemini's SDKs
    lists = [request.get("tools"), request.get("functions"), response.get("tools")]
    lists.append(config.get("tools") if isinstance(config, dict) else None)
    tools = decoded(next(filter(None, lists), [] if [] in lists else None))
    output = response.get("output")
    loaded = [tool for item in (*messages, *(output if isinstance(output, list) else ())) for tool in _loaded(item)]
    return [*(tools or ()), *loaded] if loaded and isinstance(tools, list | None) else tools


def _loaded(message: Any) -> list[Any]:
    match message:
        case {"type": "tool_search_output" | "additional_tools", "tools": list(tools)}:  # OpenAI's
            return tools
        case {"type": "tool_addition", "tool": {"definition": tool}}:  # Anthropic's
            return [tool]
        case {"content": list(blocks)}:
            return [tool for block in blocks for tool in _loaded(block)]
    return []

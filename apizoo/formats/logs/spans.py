"""OpenTelemetry's GenAI spans and events: in OTLP's JSON, or one a row as an SDK prints them."""

from collections.abc import Iterator
from typing import Any

from apizoo.conversation import Message
from apizoo.formats.logs.turn import Turns, replies_to, unreadable
from apizoo.messages.decoding import read_conversation, read_reply
from apizoo.messages.fields import UnreadableError, decoded, objects, shown, text_of

_BATCHES = (("resourceSpans", "scopeSpans", "spans"), ("resourceLogs", "scopeLogs", "logRecords"))
_SPAN_FIELDS = {"attributes", "resourceSpans", "resourceLogs", "gen_ai.operation.name", "gen_ai.output.messages"}
# An agent's span repeats what the spans of its model hold.
_INFERENCE = ("chat", "generate_content", "text_completion")
_OUTPUT = "gen_ai.output.messages"


def is_telemetry(row: dict[str, Any]) -> bool:
    return not _SPAN_FIELDS.isdisjoint(row)


def read_spans(row: dict[str, Any]) -> Iterator[Turns]:
    """The turns of each span. It has none where the span is not a request to a model."""
    for span in _spans(row):
        try:
            yield _turns(span)
        except UnreadableError as error:
            yield unreadable(str(error))


def _spans(row: dict[str, Any]) -> list[dict[str, Any]]:
    for path in _BATCHES:
        if path[0] in row:
            found = [row]
            for name in path:
                found = [child for parent in found for child in objects(parent.get(name), name)]
            return found
    return [row]


def _turns(span: dict[str, Any]) -> Turns:
    attributes: dict[str, Any] = {}
    for holder in (*objects(span.get("events"), "events"), span):
        attributes |= _pairs(holder.get("attributes", holder))
    model = text_of(attributes, "gen_ai.response.model", "gen_ai.request.model")
    operation = attributes.get("gen_ai.operation.name")
    is_old_event = "gen_ai.choice" in (attributes.get("event.name"), text_of(span, "eventName", "event_name"))
    if not (operation in _INFERENCE if operation else model or _OUTPUT in attributes or is_old_event):
        return Turns([])
    # Long attributes get cut short, and the answer can be judged without its history.
    messages = decoded(attributes.get("gen_ai.input.messages"))
    request = read_conversation(messages if isinstance(messages, list) else [])
    replies = [read_reply([each], text_of(each, "finish_reason")) for each in objects(attributes.get(_OUTPUT), _OUTPUT)]
    if not replies:
        failure = attributes.get("error.type")
        replies = [Message(error=f"the request failed: {shown(failure)}" if failure else f"the span has no {_OUTPUT}")]
    return replies_to(request, replies, model, _tools(attributes.get("gen_ai.tool.definitions")))


def _tools(definitions: Any) -> Any:
    """Schemas are left out of spans by default, so a function without one may well have parameters."""
    tools = decoded(definitions)
    if not isinstance(tools, list):
        return tools
    return [
        tool | {"type": "unrecorded"}
        if isinstance(tool, dict) and tool.get("type") == "function" and _lacks_schema(tool)
        else tool
        for tool in map(decoded, tools)
    ]


def _lacks_schema(tool: dict[str, Any]) -> bool:
    return tool.get("parameters") is None and "function" not in tool


def _pairs(attributes: Any) -> dict[str, Any]:
    pairs = decoded(attributes)
    if isinstance(pairs, dict):
        return pairs
    return {str(pair.get("key")): _value(pair.get("value")) for pair in objects(pairs, "attributes")}


def _value(value: Any) -> Any:
    """An `AnyValue` of OTLP, which writes whole numbers as text."""
    match value:
        case {"arrayValue": dict(array)}:
            return [*map(_value, objects(array.get("values"), "values"))]
        case {"kvlistValue": dict(pairs)}:
            return _pairs(pairs.get("values"))
        case {"intValue": str(digits)} if digits.removeprefix("-").isdecimal() and len(digits) < 21:
            return int(digits)
        case dict():
            return next(iter(value.values()), None)
    return value

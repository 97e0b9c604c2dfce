"""Calls written as an object that holds both the name and the arguments."""

from collections.abc import Iterator, Mapping
from typing import Any

from apizoo.messages.calls import ARGUMENT_KEYS, LABELS, unwrap
from apizoo.reading.excerpt import Span
from apizoo.reading.text.markers import regex
from apizoo.reading.text.quoting import Quotes, preceded_by
from apizoo.reading.tools.call import Found, ToolCall, Written
from apizoo.reading.tools.native import read_call
from apizoo.reading.tools.values import bracket_end, json_object, loose_object, undo_storage

_QUOTE = r"""['"\u2018\u2019\u201c\u201d]"""
_COLON = rf"\\*+{_QUOTE}\s*+:\s*+"
_NAME_KEY = rf"name(?:(?<={_QUOTE}name)|(?<={_QUOTE}tool_name)){_COLON}"
_NAME = rf"{_NAME_KEY}\\*+{_QUOTE}([^'\"\u2019\u201d\\\n]++)\\*+{_QUOTE}"
_ARGUMENTS = rf"{_QUOTE}(?:{'|'.join(ARGUMENT_KEYS)}){_COLON}"
_ATTEMPT = (
    r"""['"](?:arguments['"]\s*+:|(?:parameters|args)['"]\s*+:\s*+(?:\{|\Z)|(?:tool_use|functionCall|toolUse)['"])"""
)
_DEFINITION = r"""['"]description['"]\s*+:[^{}]{0,2000}?['"]parameters['"]|['"]properties['"]\s*+:\s*+\{"""
_ENVELOPE = (
    r"""['"](?:tool_calls?|calls|choices|candidates|content|parts|output|action|api_call)\\*+['"]\s*+:\s*+[\[{]"""
)
_DEEPEST_ENVELOPE = 8
# Each of these ends at a bracket whose content belongs to a program or a request.
_DATA_BEFORE = (
    r"(?<=[\w\])])(?=\()|(?:(?<!==)=|\) ?=>|\breturn|\byield|\w in)[ \t]*+(?:[rbf]{0,2}(?:\\?['\"])++\s*+)?(?=[\[{(])"
    r"|(?<!=)=\s++(?=[\[{])"
    r"|(?<!\S)(?:-d|--data[\w-]*+|--json|-Body)[\s\\]*+\$?['\"]?\s*+(?=[\[{])|<<-? ?['\"]?[A-Z]++['\"]?\s++(?=[\[{])"
    r"|(?<![^\n])(?:POST|PUT|PATCH) [^\n]*+\n(?:[\w-]++: [^\n]*+\n){0,20}+\s*+(?=[\[{])"
)
_BARE = rf"(?P<data>{_DATA_BEFORE})|(?=\{{(?:\s|\\++[nrt])*+\\*+{_QUOTE}\w++{_COLON})"


def read_objects(text: str, position: int, *, keyed: bool = False) -> Found:
    """Strict JSON after a marker: one object, a list, or several in a row. If `keyed`, each is `{name: arguments}`."""
    calls: list[Written] = []
    gap = regex(r"\[?\s*+(?=\{)").match(text, position)
    while gap:
        start, position = gap.end(), bracket_end(text, gap.end(), len(text))
        source = text[start:position]
        value = None if text.startswith("}", position) else json_object(source)
        if keyed:
            key = regex(r'\{\s*+"([^"\n]++)"').match(source)
            call = ToolCall(key[1] if key else None, None)
            if value and len(value) == 1:
                call = read_call({"name": next(iter(value)), "arguments": next(iter(value.values()))})
        else:
            call = ToolCall(_name_in(source), None) if value is None else read_call(value)
            if value and _is_definition(unwrap(value)):
                call.arguments = None
        calls.append(_place(call, source, start))
        gap = regex(r"\s*+[,;]?\s*+(?=\{)").match(text, position)
    return calls, position


def may_hold_objects(text: str) -> bool:
    return "{" in text and regex(_NAME_KEY).search(text) is not None


def find_objects(text: str, position: int, limit: int) -> Iterator[ToolCall]:
    """The calls between two offsets that no marker announces."""
    quotes = Quotes(text, position)
    envelopes: list[int] = []  # the ends of the objects that the search has stepped into
    while position < limit and (opening := regex(_BARE).search(text, position, limit)):
        start = opening.end()
        quote = quotes.around(opening.start())
        if quote and quote.kind != "backticks" and not _is_stray_quote(text, quote.start, start):
            position = quote.end
            continue
        position = bracket_end(text, start, limit)
        source = text[start:position]
        if opening["data"] is not None or not may_hold_objects(source):
            continue
        envelopes = [end for end in envelopes if end > start]
        if call := _read_bare(source):
            yield _place(call, source, start)
            quotes.restart(position)
        elif len(envelopes) < _DEEPEST_ENVELOPE and regex(_ENVELOPE).search(source):
            envelopes.append(position)
            position = start + 1


def _is_stray_quote(text: str, quote: int, start: int) -> bool:
    """Whether a quote only wraps an object that stands on a line of its own."""
    return bool(regex(r"""['"]\[?""").fullmatch(text, quote, start)) and preceded_by(r"(?:\A|\n)\Z", text, quote)


def _read_bare(source: str) -> ToolCall | None:
    value = loose_object(source)
    if value is not None:
        return read_call(value) if _is_call(value) else None
    source = undo_storage(source)
    attempt, envelope = regex(_ATTEMPT).search(source), regex(_ENVELOPE).search(source)
    if not attempt or (envelope and envelope.start() < attempt.start()):
        return None
    if "arguments" not in attempt[0] and regex(_DEFINITION).search(source):
        return None
    name = _name_in(source)
    return ToolCall(name, None) if name or regex(rf"{_NAME_KEY}{_QUOTE}[\w.-]*+\Z").search(source) else None


def _is_call(value: Mapping[str, Any]) -> bool:
    """Whether it is a call rather than data that happens to have a name."""
    call = unwrap(value)
    if not isinstance(call.get("name", call.get("tool_name")), str) or _is_definition(call):
        return False
    if "arguments" in call or value.get("type") == "tool_use" or value.keys() & {"functionCall", "toolUse"}:
        return True
    if "parameters" in call:
        return isinstance(call["parameters"], dict) or str(call["parameters"]).startswith("{")
    return call.keys() <= {*LABELS, "args", "input"} and isinstance(call.get("args", call.get("input")), dict)


def _is_definition(call: Mapping[str, Any]) -> bool:
    if "description" in call and not isinstance(call.get("arguments"), dict | str):
        return True
    schema = call.get("parameters")
    if not isinstance(schema, dict) or str(schema.get("type")).lower() not in ("object", "dict"):
        return False
    properties = schema.get("properties")
    return isinstance(properties, dict) and all(isinstance(item, dict) for item in properties.values())


def _name_in(source: str) -> str | None:
    """The tool's name in an object that does not parse. An argument that is called `name` is not it."""
    arguments = regex(_ARGUMENTS).search(source)
    name = regex(_NAME).search(source, 0, arguments.start() if arguments else len(source))
    if not name and arguments and source.startswith("{", arguments.end()):
        name = regex(_NAME).search(source, bracket_end(source, arguments.end(), len(source)))
    return name[1] if name else None


def _place(call: ToolCall, source: str, start: int) -> ToolCall:
    in_key = 2 if source.startswith(f'{{"{call.name}"') else 0
    offset = next((name.start(1) for name in regex(_NAME).finditer(source) if name[1] == call.name), in_key)
    call.span = Span(start + offset, start + len(source))
    if arguments := regex(_ARGUMENTS).search(source):
        end = bracket_end(source, arguments.end(), len(source))
        call.arguments_span = Span(start + arguments.end(), start + end)
    return call

"""The parts of an HTTP request that are written as text: its URL, and a form or JSON body."""

import json
import re
from urllib.parse import parse_qsl

from apizoo.reading.evaluation.urls import PLACEHOLDER
from apizoo.reading.expressions import HOLE, OPAQUE, Call, Name, Value
from apizoo.reading.python.program import read_value
from apizoo.reading.tokens import STRING
from apizoo.reading.tools.values import JSON_WORDS
from apizoo.reading.uses import Command, HttpRequest

HTTP_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE")

_UNQUOTED_PLACEHOLDER = re.compile(
    rf"(?={STRING})(?:{STRING})|(\{{\{{[^{{}}\"]*\}}\}}|<[^<>\"]*>|\$\{{\w+\}}|\$\w+|{HOLE})"
)


def make_request(source: Call | Command, method: str | None, url: str, body: Value, body_is_form: bool) -> HttpRequest:
    url, _, query = PLACEHOLDER.sub(HOLE, url.strip()).partition("#")[0].partition("?")
    pairs = read_pairs(query)
    named = {name: value for name, value in pairs.items() if HOLE not in name}
    return HttpRequest(source, method, url, named, body, body_is_form, query_is_whole=len(named) == len(pairs))


def read_pairs(text: str) -> dict[str, Value]:
    pairs: dict[str, Value] = {}
    for name, written in parse_qsl(text, keep_blank_values=True):
        add_pair(pairs, name, Name(name, "variable") if HOLE in written else written)
    return pairs


def add_pair(pairs: dict[str, Value], name: str, value: Value) -> None:
    earlier = pairs.get(name)
    if isinstance(earlier, list):
        earlier.append(value)
    else:
        pairs[name] = value if earlier is None else [earlier, value]


def text_body(texts: list[str]) -> tuple[Value, bool]:
    text = "&".join(texts).strip()
    if not text:
        return None, False
    if text[0] in "{[":
        return read_json(text), False
    fields = read_pairs(PLACEHOLDER.sub(HOLE, text)) if re.match(r"[\w.%\[\]-]+=", text) else {HOLE: None}
    return (OPAQUE, False) if any(HOLE in name for name in fields) else (fields, True)


def read_json(text: str) -> Value:
    """A JSON body, in which a placeholder may stand for a value."""
    try:
        return _open_placeholders(json.loads(text))
    except ValueError:
        text = _UNQUOTED_PLACEHOLDER.sub(lambda match: "placeholder" if match.group(1) else match.group(), text)
        return _open_placeholders(read_value(text))


def _open_placeholders(value: Value) -> Value:
    if isinstance(value, dict):
        if any(HOLE in str(name) for name in value):
            return OPAQUE
        return {name: _open_placeholders(item) for name, item in value.items()}
    if isinstance(value, list):
        return [*map(_open_placeholders, value)]
    if isinstance(value, Name):
        return JSON_WORDS.get(value.path, value)
    is_open = isinstance(value, str) and (HOLE in value or PLACEHOLDER.fullmatch(value))
    return Name("placeholder") if is_open else value

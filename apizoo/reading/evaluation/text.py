"""Objects as text."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice, product
from urllib.parse import quote

from apizoo.reading.evaluation.objects import (
    MORE,
    UNKNOWN,
    Json,
    Object,
    Record,
    UnknownValue,
    is_a,
    one_of,
    options,
)
from apizoo.reading.evaluation.urls import PLACEHOLDER
from apizoo.reading.expressions import HOLE, Partial

# Holes that, by their variable's name, stand for more than one value in a URL.
PATH_HOLE, QUERY_HOLE, LINK_HOLE = "\ue001", "\ue002", "\ue003"
HOLES = HOLE + PATH_HOLE + QUERY_HOLE + LINK_HOLE
ANY_HOLE = re.compile(f"[{HOLES}]")
_HOLE_BY_NAME = {
    PATH_HOLE: re.compile(
        r"(?i)_?(?:api|url|sub|rel|relative|full|request)?_?(?:path(?:name)?|endpoint|route|suffix|ur[li])"
    ),
    QUERY_HOLE: re.compile(r"(?i)qs|(?:\w*_|url)?(?:query|search|param)_?(?:s|str|string|params|part)?"),
    LINK_HOLE: re.compile(
        r"(?i:.*webhook(?:_?ur[li])?)|(?!.*(?i:base|api|host|server|root))[a-z]\w*(?i:ur[li]|endpoint)|href|link|location"
    ),
}
_KEPT_IN_URL = re.compile(f"([{HOLES}]|{PLACEHOLDER.pattern})")
_MOST_TEXTS = 64
MAX_FOLDED_TEXT = 10_000


def is_whole(value: Object) -> bool:
    """Whether it is text, or another literal, of which all is known."""
    return not ANY_HOLE.search(value) if isinstance(value, str) else isinstance(value, int | float) or value is None


def as_text(value: Object) -> str:
    match value:
        case str():
            return value
        case bool():
            return str(value).lower()
        case int() | float() if abs(value) < 1e18:
            return str(value)
        case UnknownValue(source=Partial(text=text)):
            return text
        case UnknownValue(name=name):
            return next((hole for hole, names in _HOLE_BY_NAME.items() if names.fullmatch(name[:60])), HOLE)
        case Json(text=text):
            return text
        case Record(kind="params"):
            return query_text(value)
        case Record(kind="url"):
            query = as_text(value.get("searchParams"))
            return as_text(value.get("origin")) + as_text(value.get("pathname")) + (f"?{query}" if query else "")
    return HOLE


def join(parts: Sequence[Object]) -> Object:
    texts = [[as_text(each) for each in options(part)] for part in parts]
    for before, between, after in zip(texts, texts[1:], texts[2:], strict=False):
        if between == [""] and before[0].endswith("/") and after[0].startswith("/"):  # an id that is left blank
            between[0] = HOLE
    if sum(len(each[0]) for each in texts) > MAX_FOLDED_TEXT:
        return UNKNOWN
    combinations = [*islice(product(*texts), _MOST_TEXTS + 1)]
    if len(combinations) > _MOST_TEXTS:
        return "".join(each[0] if len(each) == 1 else PATH_HOLE for each in texts)
    return one_of(map("".join, combinations))


def quoted(text: str, safe: str = "") -> str:
    """Holes and placeholders stay, each as one value."""
    pieces = _KEPT_IN_URL.split(text)
    return "".join(HOLE if index % 2 else quote(piece, safe, errors="replace") for index, piece in enumerate(pieces))


def query_text(fields: Record) -> str:
    pairs = []
    for name, value in fields.items():
        if name is MORE:
            pairs.append(HOLE)
        elif value is not None:
            repeated = is_a(value, "list")
            values: Iterable[Object] = [item for _, item in repeated.items()] if repeated else [value]
            values = [UNKNOWN] if repeated and repeated.is_open else values
            pairs += [f"{quoted(str(name), '[]')}={quoted(as_text(each))}" for each in values]
    text = "&".join(pairs)
    return text if len(text) <= MAX_FOLDED_TEXT else HOLE

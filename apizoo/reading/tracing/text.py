"""Values as text, and as the plain values that a request holds."""

import json
import re
from collections.abc import Iterable, Sequence
from itertools import islice, product
from urllib.parse import quote

from apizoo.reading.expressions import HOLE, OPAQUE, Call, Name, Partial, Value, dotted
from apizoo.reading.http import PLACEHOLDER
from apizoo.reading.python.folding import MAX_FOLDED_TEXT
from apizoo.reading.tracing.objects import (
    ABSENT,
    MORE,
    UNKNOWN,
    Choice,
    Json,
    Object,
    Record,
    Unknown,
    is_a,
    is_nothing,
    one_of,
    options,
    present,
)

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
_DEEPEST = 30
_MOST_ENCODED = 100_000  # characters: text within text doubles its backslashes
_MOST_VALUES = 20_000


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
        case Unknown(name=name):
            return next((hole for hole, names in _HOLE_BY_NAME.items() if names.fullmatch(name[:60])), HOLE)
        case Json(value=encoded):
            return _json_text(encoded)
        case Record(kind="params"):
            return query_text(value)
        case Record(kind="url"):
            query = as_text(value.get("searchParams"))
            return as_text(value.get("origin")) + as_text(value.get("pathname")) + "?" * bool(query) + query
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


def _json_text(value: Object) -> str:
    result = Plain().of(Json(value))
    return result if isinstance(result, str) else HOLE


class Plain:
    """Turns objects into the values of `expressions`.

    What may be more than one thing is opaque. Given `option`, it is that one of them, with the entries that are known.
    """

    def __init__(self, option: int | None = None) -> None:
        self._option = option
        self._count = self._texts = 0
        self.is_known = True
        self.most_options = 0  # of anything that was left opaque

    def of(self, value: Object, depth: int = 0) -> Value:
        self._count += 1
        if isinstance(value, Choice):
            self.most_options = max(self.most_options, len(value.options))
            if self._option is not None:
                return self.of(present_option(value, self._option), depth)
        elif isinstance(value, Json) and depth < _DEEPEST:
            return self._encoded(value.value, depth + 1)
        elif is_whole(value) and not (isinstance(value, int) and value.bit_length() > 4000):
            return value
        elif (record := is_a(value, "list", "dict", "object")) and depth < _DEEPEST and self._count < _MOST_VALUES:
            return self._contents(record, depth + 1)
        self.is_known = False
        if isinstance(value, Unknown) and value.name:
            return Name(value.name, "variable")
        return Partial(ANY_HOLE.sub(HOLE, value)) if isinstance(value, str) else OPAQUE

    def _encoded(self, value: Object, depth: int) -> Value:
        """JSON text, or where a part of it is not known, the call that gives it."""
        was_known, self.is_known = self.is_known, True
        plain = self.of(value, depth)
        text = json.dumps(plain) if self.is_known and self._texts < _MOST_ENCODED else ""
        self.is_known, self._texts = was_known and bool(text), self._texts + len(text)
        return text or Call(dotted("json.dumps"), (plain,))

    def _contents(self, record: Record, depth: int) -> Value:
        entries = dict(record.items())
        is_open = entries.pop(MORE, False)
        if record.kind == "list":
            is_open = is_open or any(ABSENT in options(item) for item in entries.values())
        if is_open and self._option is None:
            self.is_known, self.most_options = False, max(self.most_options, 1)
            return OPAQUE
        values = {str(key): self.of(item, depth) for key, item in entries.items()}
        return [*values.values()] if record.kind == "list" else values


def present_option(value: Choice, number: int) -> Object:
    """Its option of that number, or its last."""
    chosen = options(present(value))[: number + 1][-1]
    return UNKNOWN if is_nothing(chosen) else chosen

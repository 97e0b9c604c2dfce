"""URLs, queries and forms."""

import re
from functools import partial
from urllib.parse import parse_qsl, urljoin

from apizoo.reading.evaluation.objects import (
    ABSENT,
    MORE,
    UNKNOWN,
    Arguments,
    Heap,
    Object,
    Record,
    UnknownValue,
    each_option,
    is_a,
    one_of,
    options,
    present,
)
from apizoo.reading.evaluation.operators import add_field, as_key, contains, elements, pairs_of
from apizoo.reading.evaluation.text import HOLES, PATH_HOLE, as_text, join, quoted
from apizoo.reading.expressions import HOLE
from apizoo.reading.tracing.calls import Builtin, Caller

_URL = re.compile(rf"((?:[^/?]*://[^/?]*|[{HOLES}])?)([^?#]*)\??([^#]*)", re.DOTALL)
_ANY_ORIGIN = "https://origin.invalid"
_DEEPEST_FIELD = 5


def resolve(base: Object, reference: Object) -> Object:
    """As a browser and `urljoin` do: a leading slash drops the base's path, and anything else its last segment."""

    def one(first: str, second: str) -> str:
        if "://" in second or not first:
            return second
        if second.startswith(tuple(HOLES)) and not first.endswith("/"):
            return first + PATH_HOLE
        origin, path, _ = _parts(first)
        try:
            joined = urljoin(_ANY_ORIGIN + path, second)
        except ValueError:
            return HOLE
        return origin + joined.removeprefix(_ANY_ORIGIN) if joined.startswith(_ANY_ORIGIN) else joined

    return one_of(one(as_text(first), as_text(second)) for first in options(base) for second in options(reference))


def below(base: Object, path: Object) -> Object:
    """As most clients join their base URL with a path."""

    def one(first: str, second: str) -> Object:
        return (
            second
            if "://" in second or not first
            else join([first.rstrip("/"), "/" if second else "", second.lstrip("/")])
        )

    return one_of(one(as_text(first), as_text(second)) for first in options(base) for second in options(path))


def _parts(url: str) -> tuple[str, str, str]:
    match = _URL.match(url)
    assert match
    return match[1], match[2], match[3]


def new_fields(heap: Heap, source: Object, kind: str = "params") -> Record:
    fields = heap.record(kind)
    if isinstance(source := present(source), str) and heap.may_copy(source.count("&")):
        pairs = [(as_key(name), value) for name, value in parse_qsl(source.lstrip("?"), keep_blank_values=True)]
        source = heap.new_list(heap.new_list([UNKNOWN if name is MORE else name, value]) for name, value in pairs)
    for name, value in pairs_of(source):
        add_field(fields, name, value)
    return fields


def bracketed(heap: Heap, source: Object, *, marks_arrays: bool = False) -> Object:
    """With nested objects as `a[b]`, which is how axios, jQuery and qs write them. axios writes an array as `a[]`."""
    if not is_a(source, "object"):
        return source
    pairs = pairs_of(source)
    for _ in range(_DEEPEST_FIELD):
        pairs = [
            (MORE if key is MORE else f"{name}[{key}]" if is_a(value, "object") else name, item)
            for name, value in pairs
            for key, item in (pairs_of(value) if is_a(value, "object") else [(name, value)])
        ]
    if marks_arrays:
        pairs = [
            (f"{name.removesuffix('[]')}[]" if isinstance(name, str) and is_a(value, "list") else name, value)
            for name, value in pairs
        ]
    return heap.record("params", pairs)


def _new_params(caller: Caller, receiver: Object, arguments: Arguments) -> Object:
    fields = new_fields(caller.heap, arguments.get(0))
    for name, value in fields.items() if is_a(arguments.get(0), "object") else ():
        fields.set(name, _one_value(value))
    return fields


def _one_value(value: Object) -> Object:
    """JavaScript writes a list as its items with commas between."""
    if not is_a(value, "list"):
        return value
    items = elements(value)
    return UNKNOWN if items is None else join([part for each in items for part in (",", each)][1:])


def _new_url(caller: Caller, receiver: Object, arguments: Arguments) -> Object:
    url, base = caller.heap.record("url"), arguments.get(1)
    set_part(url, "href", arguments.get(0) if base is ABSENT else resolve(base, arguments.get(0)))
    return url


def set_part(url: Record, name: object, value: Object) -> None:
    if name == "href":
        origin, path, value = _parts(as_text(present(value)))
        url.set("origin", origin)
        url.set("pathname", path)
    url.set("searchParams", new_fields(url.heap, value))


def part_of(url: Record, name: object) -> Object:
    origin, query = as_text(url.get("origin")), as_text(url.get("searchParams"))
    scheme, _, host = origin.rpartition("//")
    parts = {
        "href": as_text(url),
        "search": f"?{query}" if query else "",
        "host": host,
        "hostname": host.partition(":")[0],
    }
    return (parts | {"protocol": scheme or UNKNOWN}).get(str(name), UnknownValue(str(name)))


def _add(caller: Caller, fields: Object, arguments: Arguments, *, replaces: bool = False) -> Object:
    assert isinstance(fields, Record)
    name, value = as_key(arguments.get(0, "name")), _one_value(arguments.get(1, "value"))
    if replaces:
        fields.set(name, value)
    else:
        add_field(fields, name, UNKNOWN if value is ABSENT else value)
    return ABSENT


def _quote(safe: str, caller: Caller, receiver: Object, arguments: Arguments) -> Object:
    given = arguments.get(1, "safe")
    return each_option(lambda each: quoted(as_text(each), given if isinstance(given, str) else safe), arguments.get(0))


def _encode_fields(caller: Caller, receiver: Object, arguments: Arguments) -> Object:
    return as_text(new_fields(caller.heap, bracketed(caller.heap, arguments.get(0, "query"))))


def _join_path(caller: Caller, receiver: Object, arguments: Arguments) -> Object:
    url = arguments.get(0)
    for part in arguments.positional[1:]:
        url = below(url, part)
    return UNKNOWN if arguments.is_open else url


FUNCTIONS: dict[str, Builtin] = {
    "URL": _new_url,
    "URLSearchParams": _new_params,
    "FormData": lambda caller, _, given: new_fields(caller.heap, given.get(0), "form"),
    "requests_toolbelt.MultipartEncoder": lambda caller, _, given: new_fields(
        caller.heap, given.get(0, "fields"), "form"
    ),
    "encodeURIComponent": partial(_quote, ""),
    "encodeURI": lambda caller, _, given: given.get(0),
    "urllib.parse.quote": partial(_quote, "/"),
    "urllib.parse.quote_plus": partial(_quote, ""),
    "urllib.parse.urljoin": lambda caller, _, given: resolve(given.get(0, "base"), given.get(1, "url")),
    **dict.fromkeys(["os.path.join", "posixpath.join"], _join_path),
    **dict.fromkeys(
        [
            "urllib.parse.urlencode",
            "npm:qs.stringify",
            "npm:querystring.stringify",
            "qs.stringify",
            "querystring.stringify",
        ],
        _encode_fields,
    ),
}
METHODS: dict[tuple[str, str], Builtin] = {
    **{(kind, name): _add for kind in ("params", "form") for name in ("append", "add_field")},
    **{(kind, "set"): partial(_add, replaces=True) for kind in ("params", "form")},
    **{(kind, "delete"): partial(_add, replaces=True) for kind in ("params", "form")},
    ("params", "has"): lambda caller, fields, given: contains(fields, given.get(0)),
}

"""Text, and JSON."""

import json
import re
from collections.abc import Callable
from functools import partial

from apizoo.reading.evaluation.objects import (
    ABSENT,
    UNKNOWN,
    Arguments,
    Encoded,
    Json,
    Object,
    Record,
    each_option,
    is_a,
    is_nothing,
    one_of,
    options,
    present,
)
from apizoo.reading.evaluation.operators import contains, elements, fill, operate
from apizoo.reading.evaluation.text import ANY_HOLE, MAX_FOLDED_TEXT, as_text, is_whole, join
from apizoo.reading.evaluation.values import loaded
from apizoo.reading.tracing.calls import Builtin, Caller
from apizoo.reading.tracing.sent_values import json_of

_FORMAT_FIELD = re.compile(r"\{\{|\}\}|\{(\w*)[^{}]*\}")
# The regular expressions that tidy the slashes of a URL. No other is applied.
_SLASHES = {"/^\\//": "^/", "/^\\/+/": "^/+", "/\\/$/": "/$", "/\\/+$/": "(?<!/)/++$"}


def _encode(caller: Caller, receiver: Object, arguments: Arguments) -> Object:
    value = arguments.get(0, "obj")
    if not is_nothing(arguments.get(1)):  # a replacer may leave fields out
        return UNKNOWN
    if record := is_a(value, "dict", "object", "list"):
        value = caller.heap.record(record.kind, record.items())
    return ABSENT if value is ABSENT else json_of(value)


def _decode(caller: Caller, receiver: Object, arguments: Arguments, *, kind: str) -> Object:
    text = arguments.get(0)
    if isinstance(text, Json):
        return text.value
    try:
        return (
            loaded(caller.heap, json.loads(text), kind)
            if isinstance(text, str) and caller.heap.may_copy(len(text))
            else UNKNOWN
        )
    except ValueError:
        return UNKNOWN


def _to_text(caller: Caller, receiver: Object, arguments: Arguments) -> Object:
    value = arguments.get(0) if receiver is ABSENT else receiver
    if is_a(value, "list"):
        return _join(caller, value, Arguments())
    return value if isinstance(value, Json) else join([value])


def _to_bytes(caller: Caller, receiver: Object, arguments: Arguments) -> Object:
    return arguments.get(0) if isinstance(arguments.get(0), Json) else UNKNOWN


def _to_number(caller: Caller, receiver: Object, arguments: Arguments) -> Object:
    value = arguments.get(0)
    is_digits = isinstance(value, str) and re.fullmatch(r"[0-9]{1,15}", value)
    return int(str(value)) if is_digits else value if type(value) is int else UNKNOWN


def _recoded(kind: type[str], caller: Caller, receiver: Object, arguments: Arguments) -> Object:
    return kind("".join(receiver)) if isinstance(receiver, str) else receiver


def _str(value: Object) -> Object:
    return UNKNOWN if is_a(value, "list") else value if isinstance(value, Json) else operate("format", [value])


def _changed(change: Callable[..., object], caller: Caller, text: Object, arguments: Arguments) -> Object:
    """A method of Python's `str`, where its arguments are known."""
    given = arguments.positional
    if arguments.is_open or not all(isinstance(each, str) and is_whole(each) for each in given):
        return UNKNOWN
    try:
        return change(text, *given) if caller.heap.may_copy(len(str(text)) // 100) else UNKNOWN
    except TypeError:
        return UNKNOWN


def _has_affix(at_start: bool, caller: Caller, text: Object, arguments: Arguments) -> Object:
    pieces = ANY_HOLE.split(str(text))
    known = pieces[0] if at_start else pieces[-1][::-1]

    def has(affix: Object) -> Object:
        if not isinstance(affix, str) or not is_whole(affix):
            return UNKNOWN
        affix = affix if at_start else affix[::-1]
        return known.startswith(affix) or (UNKNOWN if len(pieces) > 1 and affix.startswith(known) else False)

    outcomes = [*map(has, elements(arguments.get(0)) or [arguments.get(0)])]
    return True in outcomes or one_of(outcomes)


def _replace(caller: Caller, text: Object, arguments: Arguments) -> Object:
    old, pattern = arguments.get(0), is_a(arguments.get(0), "pattern")
    if len(arguments.positional) != 2:
        return UNKNOWN
    if pattern and (slashes := _SLASHES.get(str(pattern.get("source")))):
        pieces = re.split(slashes, str(text))
    elif isinstance(old, str) and old and is_whole(old):
        pieces = str(text).split(old)
    else:
        return UNKNOWN
    return fill(pieces, [arguments.get(1)] * (len(pieces) - 1)) if caller.heap.may_copy(len(pieces)) else UNKNOWN


def _format(caller: Caller, text: Object, arguments: Arguments) -> Object:
    template, position = str(text), 0
    values: list[Object] = []
    if not caller.heap.may_copy(template.count("{")):
        return UNKNOWN
    for field in _FORMAT_FIELD.finditer(template):
        name = field[1]
        if name is None:
            values.append(field.group()[0])
        elif field.group() != f"{{{name}}}":
            values.append(UNKNOWN)
        elif name.isidentifier():
            values.append(arguments.keywords.get(name) if arguments.keywords else UNKNOWN)
        else:
            values.append(arguments.get(int(name) if name.isdecimal() and len(name) < 4 else position))
        position += name == ""
    return fill(_FORMAT_FIELD.split(template)[::2], values)


def _join(caller: Caller, receiver: Object, arguments: Arguments) -> Object:
    """`separator.join(items)`, or `items.join(separator)`."""
    items, separator = (receiver, arguments.get(0)) if isinstance(receiver, Record) else (arguments.get(0), receiver)
    record = is_a(items, "list")
    if not record or record.is_open:
        return UNKNOWN
    values = [item for _, item in record.items()]
    if (optional := sum(ABSENT in options(each) for each in values)) and separator == "&":
        # Of a query's pair that may be left out, the name is still known.
        values = [_open_pair(each) if ABSENT in options(each) else each for each in values]
    elif optional:
        return UNKNOWN
    separator = "," if separator is ABSENT else separator
    return join([part for each in values for part in (separator, each)][1:])


def _open_pair(pair: Object) -> Object:
    name, equals, _ = as_text(present(pair)).partition("=")
    return join([name, equals, UNKNOWN])


def _split(caller: Caller, text: Object, arguments: Arguments) -> Object:
    separator = arguments.get(0)
    if not is_whole(text) or not isinstance(separator, str) or not separator or len(arguments.positional) > 1:
        return UNKNOWN
    return caller.heap.new_list(str(text).split(separator)) if len(str(text)) < MAX_FOLDED_TEXT // 10 else UNKNOWN


_CHANGES: dict[str, Callable[..., object]] = {
    **{name: getattr(str, name) for name in "upper lower strip lstrip rstrip removeprefix removesuffix".split()},
    "toUpperCase": str.upper,
    "toLowerCase": str.lower,
    "trim": str.strip,
}
FUNCTIONS: dict[str, Builtin] = {
    **dict.fromkeys(["JSON.stringify", "json.dumps"], _encode),
    "str": lambda caller, _, given: each_option(_str, given.get(0)),
    "String": lambda caller, _, given: each_option(
        lambda each: _to_text(caller, ABSENT, Arguments([each])), given.get(0)
    ),
    "float": lambda caller, _, given: given.get(0) if type(given.get(0)) in (int, float) else UNKNOWN,
    **dict.fromkeys(["int", "Number", "parseInt"], _to_number),
    **dict.fromkeys(["bytes", "Buffer.from"], _to_bytes),
    "JSON.parse": partial(_decode, kind="object"),
    "json.loads": partial(_decode, kind="dict"),
}
METHODS: dict[tuple[str, str], Builtin] = {
    **{("text", name): partial(_changed, change) for name, change in _CHANGES.items()},
    **{("text", name): partial(_has_affix, True) for name in ("startswith", "startsWith")},
    **{("text", name): partial(_has_affix, False) for name in ("endswith", "endsWith")},
    **{(kind, "encode"): partial(_recoded, Encoded) for kind in ("text", "json")},
    **{(kind, "decode"): partial(_recoded, str) for kind in ("text", "json")},
    **{(kind, "toString"): _to_text for kind in ("text", "json", "number", "list", "params", "url")},
    ("text", "replace"): _replace,
    ("text", "replaceAll"): _replace,
    ("text", "format"): _format,
    ("text", "split"): _split,
    ("text", "includes"): lambda caller, text, given: contains(text, given.get(0)),
    ("text", "concat"): lambda caller, text, given: join([text, *given.positional]),
    ("text", "join"): _join,
    ("list", "join"): _join,
}

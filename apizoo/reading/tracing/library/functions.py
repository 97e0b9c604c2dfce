"""Functions that call or pass on what they are given, tests of types, and settings."""

from apizoo.reading.tracing.calls import Arguments, Builtin, Caller
from apizoo.reading.tracing.library.collections import map_items
from apizoo.reading.tracing.objects import (
    ABSENT,
    MORE,
    UNKNOWN,
    Closure,
    Method,
    Object,
    Record,
    Unknown,
    is_a,
    present,
)
from apizoo.reading.tracing.operators import as_key, combined, elements, truth

_CLASSES = {"dict": "dict", "list": "list", "tuple": "list"}


def _first(caller: Caller, receiver: Object, arguments: Arguments) -> Object:
    return arguments.get(0)


def _map_by(caller: Caller, receiver: Object, arguments: Arguments) -> Object:
    """`items.map(function)`, or `map(function, items)`."""
    items = arguments.get(1) if len(arguments.positional) == 2 and is_a(arguments.get(1), "list") else UNKNOWN
    return map_items(caller, items, arguments)


def _bind(caller: Caller, function: Object, arguments: Arguments) -> Object:
    return function if len(arguments.positional) == 1 else UNKNOWN


def _is_instance(caller: Caller, receiver: Object, arguments: Arguments) -> Object:
    value, classes = arguments.get(0), elements(arguments.get(1)) or [arguments.get(1)]
    names = {each.path if isinstance(each, Unknown) else "" for each in classes}
    if isinstance(value, Record) and value.kind in _CLASSES:
        own = {name for name, kind in _CLASSES.items() if kind == value.kind}
    elif type(value) in (str, int, float, bool):
        own = {type(value).__name__, *["int"] * isinstance(value, bool)}
    else:
        return UNKNOWN
    return bool(own & names) or (False if names <= {*_CLASSES, "str", "bytes", "int", "float", "bool"} else UNKNOWN)


def _is_array(caller: Caller, receiver: Object, arguments: Arguments) -> Object:
    value = arguments.get(0)
    return bool(is_a(value, "list")) if isinstance(value, Record | str | int | float) else UNKNOWN


def _get_attribute(caller: Caller, receiver: Object, arguments: Arguments) -> Object:
    owner, name = present(arguments.get(0)), as_key(arguments.get(1))
    if isinstance(owner, Unknown) and owner.path and name is not MORE:
        return Unknown(str(name), f"{owner.path}.{name}")
    is_client = isinstance(owner, Record) and "defaults" in owner.entries and name is not MORE
    return Method(owner, str(name)) if is_client else UNKNOWN


def _call_with_rest(caller: Caller, receiver: Object, arguments: Arguments) -> Object:
    """As `asyncio.to_thread(function, *arguments)` does."""
    return caller.call(arguments.get(0), Arguments(arguments.positional[1:], arguments.keywords, arguments.is_open))


def _partial(caller: Caller, receiver: Object, arguments: Arguments) -> Object:
    return caller.heap.record("partial", [("arguments", arguments)])


def _call_partial(caller: Caller, record: Object, later: Arguments) -> Object:
    first = record.get("arguments") if isinstance(record, Record) else None
    if not isinstance(first, Arguments) or first.is_open or is_a(first.get(0), "partial"):
        return UNKNOWN
    keywords = combined(caller.heap.record("dict"), [first.keywords, later.keywords])
    return _call_with_rest(caller, ABSENT, Arguments([*first.positional, *later.positional], keywords, later.is_open))


def _setting(caller: Caller, receiver: Object, arguments: Arguments) -> Object:
    """A variable of the environment is taken at its default."""
    default, name = arguments.get(1, "default"), arguments.get(0)
    return default if truth(default) else Unknown(name if isinstance(name, str) else "", "os.environ.?")


def _field_default(caller: Caller, receiver: Object, arguments: Arguments) -> Object:
    default, factory = (arguments.get(0, name) for name in ("default", "default_factory"))
    return default if default is not ABSENT else UNKNOWN if factory is ABSENT else caller.call(factory, Arguments())


def _same_function(caller: Caller, receiver: Object, arguments: Arguments) -> Object:
    return next((each for each in arguments.positional if isinstance(each, Closure)), UNKNOWN)


FUNCTIONS: dict[str, Builtin] = {
    **dict.fromkeys(["os.getenv", "os.environ.get", "Deno.env.get"], _setting),
    **dict.fromkeys(["Object.freeze", "Promise.resolve", "yarl.URL"], _first),
    **dict.fromkeys(
        ["useSWR", "npm:swr"], lambda caller, _, given: caller.call(given.get(1), Arguments([given.get(0)]))
    ),
    **dict.fromkeys(["useCallback", "npm:react.useCallback"], _same_function),
    "fetch.bind": lambda caller, _, given: Unknown("fetch", "fetch"),
    "Array.isArray": _is_array,
    "isinstance": _is_instance,
    "getattr": _get_attribute,
    "Boolean": lambda caller, _, given: UNKNOWN if (holds := truth(given.get(0))) is None else holds,
    "asyncio.to_thread": _call_with_rest,
    "functools.partial": _partial,
    "dataclasses.field": _field_default,
}
METHODS: dict[tuple[str, str], Builtin] = {
    ("partial", ""): _call_partial,
    ("function", "bind"): _bind,
}
# Whatever they are methods of, these call the function that they are given.
OF_ANY_OBJECT: dict[str, Builtin] = {"map": _map_by, "submit": _call_with_rest}

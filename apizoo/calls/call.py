"""A call and its argument values."""

import ast
import builtins
import keyword
import shlex
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

# A literal, a list or dict of values, a Symbol, an Opaque or a Call.
Value = object

# Where the callee's first name comes from.
Origin = Literal["unbound", "import", "definition", "object", "literal", "tool", "command"]

HOLE = "\ue000"

_BUILTINS = frozenset(dir(builtins)) - {"_"}


@dataclass(frozen=True, slots=True)
class Symbol:
    """A name that the answer binds to no constant, such as `data` or `re.IGNORECASE`."""

    name: str


@dataclass(frozen=True, slots=True)
class Opaque:
    """An expression whose value only running it would tell."""


@dataclass(frozen=True, slots=True)
class Partial(Opaque):
    """A string with a HOLE for each part that is not known, as in `f"{base}/pets/{pet_id}"`."""

    text: str


@dataclass(slots=True, eq=False)
class Call:
    callee: str  # imports resolved; `()` marks a call within a chain, as in `pathlib.Path().exists`
    args: tuple[Value, ...] = ()
    keywords: dict[str, Value] = field(default_factory=dict)
    origin: Origin = "unbound"
    written: str = ""  # the callee as the answer spells it
    unpacks: bool = False  # it has a `*` or `**` of unknown content
    repeated: tuple[str, ...] = ()  # keywords given more than once
    node: ast.Call | None = None
    receiver: "Call | None" = None  # the call whose result it is a method of

    def __str__(self) -> str:
        if self.origin == "command":
            words = [self.callee, *map(str, self.args)]
            return shlex.join(words) if self.callee == "curl" else " ".join(words)
        return show_call(self.callee, self.args, self.keywords)

    def nested(self) -> Iterator["Call"]:
        """The calls whose results are this call's arguments."""
        pending = [*self.args, *self.keywords.values()]
        while pending:
            value = pending.pop()
            if isinstance(value, Call):
                yield value
            elif isinstance(value, list):
                pending.extend(value)


def is_builtin(call: Call) -> bool:
    """Whether it calls a builtin, a method of a literal, or a function that the answer itself defines."""
    root = call.callee.partition(".")[0].partition("(")[0]
    return call.origin in ("literal", "definition") or (call.origin == "unbound" and root in _BUILTINS)


def is_known(value: Value) -> bool:
    return not isinstance(value, Symbol | Opaque | Call)


def is_plain_name(name: str) -> bool:
    return name.isidentifier() and not keyword.iskeyword(name)


def show(value: Value) -> str:
    if isinstance(value, str):
        return repr(value)
    if isinstance(value, Symbol):
        return value.name
    if isinstance(value, Opaque):
        return "f" + repr(value.text.replace(HOLE, "{...}")) if isinstance(value, Partial) else "..."
    if isinstance(value, Call):
        return str(value)
    if isinstance(value, list):
        return f"[{', '.join(map(show, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {show(item)}" for key, item in value.items()) + "}"
    if isinstance(value, int) and value.bit_length() > 10_000:  # repr refuses these
        return hex(value)
    return repr(value)


def show_call(callee: str, args: Iterable[Value], keywords: Mapping[str, Value]) -> str:
    parts = [*map(show, args), *(f"{name}={show(value)}" for name, value in keywords.items())]
    return f"{callee}({', '.join(parts)})"


def same_literal(first: Value, second: Value) -> bool:
    """Equality in which `2` is `2.0` and `True` is not `1`."""
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(same_literal, first, second))
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(same_literal(v, second[k]) for k, v in first.items())
    return isinstance(first, bool) == isinstance(second, bool) and first == second

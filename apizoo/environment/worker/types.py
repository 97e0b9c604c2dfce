"""What a value may be, in a form that passes between processes and can be cached."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

_WIDEST_UNION = 12
_DEEPEST = 4


class Type(NamedTuple):
    """`kind` is one of:

    - "object": the very module, class, function or constant at `path`;
    - "exact": an instance of the class at `path`; "instance": of it or of a subclass;
    - "literal": the constant `detail`; "items": a tuple or list whose items are `args`;
    - "method": the method `detail` of `args[0][0]`;
    - "variable": the type variable `detail`, bounded by `args[0]`;
    - "unknown".
    """

    kind: str
    path: str = ""  # `module` or `module:Class.attribute`
    args: tuple[tuple[Type, ...], ...] = ()  # of a generic class
    detail: Any = None

    @property
    def name(self) -> str:
        return self.path.removeprefix("builtins:").replace(":", ".")

    @property
    def package(self) -> str:
        return self.path.partition(":")[0].partition(".")[0]

    @property
    def receiver(self) -> Type:
        return self.args[0][0]


Types = tuple[Type, ...]  # any one of them

UNKNOWN = Type("unknown")
ANYTHING: Types = (UNKNOWN,)
NONE = Type("literal", "builtins:None")
FLAT = "flat"  # the detail of a table whose columns have one level, so that a name selects one column


class Arguments(NamedTuple):
    positional: tuple[Types, ...] = ()
    keywords: tuple[tuple[str, Types], ...] = ()
    unpacks: bool = False  # there may be more

    def get(self, position: int | None, name: str) -> Types | None:
        """None if it is certainly not given."""
        if position is not None and position < len(self.positional):
            return self.positional[position]
        return dict(self.keywords).get(name, ANYTHING if self.unpacks else None)


def whole_union(options: Iterable[Types]) -> Types:
    return tuple(dict.fromkeys(each for option in options for each in option))


def union(options: Iterable[Types]) -> Types:
    """One that grows too wide loses its literals and arguments, and then all."""
    merged = whole_union(options)
    if len(merged) > _WIDEST_UNION:
        merged = tuple(dict.fromkeys(Type("instance", each.path) if each.args else each for each in widened(merged)))
    return merged if len(merged) <= _WIDEST_UNION else ANYTHING


def instance(path: str, *args: Types) -> Types:
    return (Type("instance", path, args),)


def exact(path: str, *args: Types) -> Types:
    return (Type("exact", path, args),)


def items(*args: Types, of: str = "tuple") -> Types:
    return (Type("items", f"builtins:{of}", args),)


def literal(value: Any) -> Types:
    if value is None:
        return (NONE,)
    is_short = isinstance(value, bool) or (type(value) is int and abs(value) < 6) or type(value) is str
    path = f"builtins:{type(value).__name__}"
    return (Type("literal", path, (), value),) if is_short and len(str(value)) < 40 else exact(path)


def method(receiver: Type, name: str) -> Type:
    return Type("method", receiver.path, ((receiver,),), name)


def widened(types: Types) -> Types:
    """With each literal's class in its place."""
    kept = (Type("exact", each.path) if each.kind == "literal" and each != NONE else each for each in types)
    return tuple(dict.fromkeys(kept))


def shallow(types: Types, depth: int = _DEEPEST) -> Types:
    """Without what is nested deeper, so that a type cannot grow without end."""
    if not any(each.args for each in types):
        return types
    if depth == 0:
        return ANYTHING
    return tuple(each._replace(args=tuple(shallow(arg, depth - 1) for arg in each.args)) for each in types)


def without_none(types: Types) -> Types:
    """Nothing is reached through None. Where it is all that is known, it holds the place of something else."""
    return tuple(each for each in types if each != NONE) or ANYTHING


def read_type(row: list[Any]) -> Type:
    """From JSON, as are the next two."""
    return Type(row[0], row[1], tuple(map(read_types, row[2])), row[3])


def read_types(rows: list[Any]) -> Types:
    return tuple(map(read_type, rows))


def read_arguments(row: list[Any]) -> Arguments:
    keywords = tuple((name, read_types(types)) for name, types in row[1])
    return Arguments(tuple(map(read_types, row[0])), keywords, row[2])

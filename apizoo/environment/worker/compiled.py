"""What a class's methods do to attributes, read from their bytecode, which needs no source and no parsing."""

from __future__ import annotations

import dis
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

from .memory import remembered_in_view
from .objects import innermost_function

_STORE, _EXTENDED = dis.opmap["STORE_ATTR"], dis.opmap["EXTENDED_ARG"]


@remembered_in_view
def functions_of(cls: type) -> list[FunctionType]:
    """Its own methods and its properties' functions."""
    values: list[Any] = []
    for value in vars(cls).values():
        values += [value.fget, value.fset] if type(value) is property else [value]
    return [*filter(None, map(innermost_function, values))]


@remembered_in_view
def setters(cls: type) -> dict[str, list[FunctionType]]:
    """For each attribute that its own methods set, on whatever object, those methods."""
    found: dict[str, list[FunctionType]] = {}
    for function in functions_of(cls):
        for name in set(_stored(function.__code__)):
            found.setdefault(name, []).append(function)
    return found


def _stored(code: CodeType) -> Iterator[str]:
    operations, arguments = code.co_code[::2], code.co_code[1::2]
    position = operations.find(_STORE)
    while position >= 0:
        high = arguments[position - 1] if operations[position - 1] == _EXTENDED else 0
        yield code.co_names[high * 256 + arguments[position]]
        position = operations.find(_STORE, position + 1)
    for constant in code.co_consts:
        if type(constant) is CodeType:
            yield from _stored(constant)


def own_attributes(cls: type) -> list[str]:
    """Those that its own methods set, or that it annotates."""
    annotations = vars(cls).get("__annotations__")
    return [*setters(cls), *(annotations if isinstance(annotations, dict) else ())]

"""An answer's values as JSON, with a mark for each that only running the code would tell."""

from collections.abc import Mapping
from typing import Any

from apizoo.reading.expressions import Value
from bench.judge.check.schema.limits import spend

_MOST_BITS = 10_000  # repr refuses integers not far above this
_SCALARS = (str, bool, float, type(None))


class UnknownInstance:
    """It equals no other value."""

    def __repr__(self) -> str:
        return "..."


class Unfinished(dict[str, Any]):
    """An object that may have further names, as after `**options`."""


def as_json(value: Value) -> Any:
    if isinstance(value, _SCALARS) or (isinstance(value, int) and value.bit_length() < _MOST_BITS):
        return value
    if isinstance(value, list):
        spend(len(value))  # variables let a few lines describe a huge value
        return [*map(as_json, value)]
    if isinstance(value, Mapping):
        spend(len(value))
        fields = {str(key): as_json(item) for key, item in value.items() if isinstance(key, str | int | float)}
        return fields if len(fields) == len(value) else Unfinished(fields)
    return value.decode(errors="replace") if isinstance(value, bytes) else UnknownInstance()


def is_whole(instance: Any) -> bool:
    """Whether all of it is known."""
    if isinstance(instance, UnknownInstance | Unfinished):
        return False
    inside = instance.values() if isinstance(instance, dict) else instance if isinstance(instance, list) else ()
    return all(map(is_whole, inside))

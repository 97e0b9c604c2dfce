"""One value, as different files spell it."""

import re
from unicodedata import normalize

from apizoo.model import Shape
from apizoo.reading.expressions import Value
from apizoo.reading.values import same_value

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})(?P<fraction>\.[0-9]+)?")


def alike(first: Value, second: Value) -> bool:
    """Like `same_value`, whether an accent is saved with its letter or after it."""
    if isinstance(first, str) and isinstance(second, str):
        return normalize("NFC", first) == normalize("NFC", second)
    return same_value(first, second)


def unquoted(value: Value, shape: Shape | None) -> Value:
    """`"20"` as `20` and `"false"` as `False`, where the shape takes that and takes no text."""
    if not isinstance(value, str) or not shape or "string" in shape.types:
        return value
    if "boolean" in shape.types and value.lower() in ("true", "false"):
        return value.lower() == "true"
    if {"integer", "number"} & {*shape.types} and (number := _NUMBER.fullmatch(value)):
        return float(value) if number["fraction"] else int(value)
    return value

"""Fields of JSON that may be in any shape."""

import json
from collections.abc import Mapping
from typing import Any


class UnreadableError(Exception):
    """A row, a message or a list of tools is in no shape that is understood."""


def decoded(value: Any) -> Any:
    """Loggers often keep a list or an object as JSON text. Any other value stays as it is."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        try:
            return json.loads(value)
        except ValueError:
            pass
    return value


def objects(value: Any, what: str) -> list[dict[str, Any]]:
    """A list of objects, where one object or nothing may stand for a list."""
    value = decoded(value)
    items = [] if value is None else [value] if isinstance(value, dict) else value
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise UnreadableError(f"'{what}' must be a list of objects, not {shown(value)}")
    return items


def first(fields: Mapping[str, Any], *names: str) -> Any:
    """The value of the first of these fields that is not null."""
    for name in names:
        if (value := fields.get(name)) is not None:
            return value
    return None


def text_of(fields: Mapping[str, Any], *names: str) -> str | None:
    value = first(fields, *names)
    return value if value and isinstance(value, str) else None


def shown(value: Any) -> str:
    return json.dumps(value, default=str)[:80]

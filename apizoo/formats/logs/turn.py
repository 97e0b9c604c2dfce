"""What is read from a log, whichever provider wrote it."""

import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class UnreadableError(Exception):
    """A row, a turn or a list of tools is in no shape that is understood."""


class LoggedCall(NamedTuple):
    name: str | None
    arguments: Any  # as logged: an object, or text that should be JSON
    namespace: str | None = None
    is_built_in: bool = False  # the provider defines the tool, so the log has no schema for it


@dataclass(slots=True)
class Turn:
    """All that the assistant said and called before anyone else spoke."""

    texts: list[str] = field(default_factory=list)
    calls: list[LoggedCall] = field(default_factory=list)
    question: str = ""  # the user's last words before it
    model: str | None = None
    finish_reason: str | None = None
    error: str | None = None  # why it cannot be read
    tools: Any = None  # as logged; None where the row has no list
    id: str = ""
    line: int = 0


class Conversation(NamedTuple):
    turns: list[Turn]
    history: int = 0  # the assistant's turns that a request carried before them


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


def first(fields: dict[str, Any], *names: str) -> Any:
    """The value of the first of these fields that is not null."""
    for name in names:
        if (value := fields.get(name)) is not None:
            return value
    return None


def text_of(fields: dict[str, Any], *names: str) -> str | None:
    value = first(fields, *names)
    return value if value and isinstance(value, str) else None


def shown(value: Any) -> str:
    return json.dumps(value, default=str)[:80]

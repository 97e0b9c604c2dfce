"""Keys that a JSON or YAML object has twice, of which parsers silently keep the last."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from apizoo.model import Note

logger = logging.getLogger(__name__)

_WORDING = ("summary", "description")


class RepeatedKey(NamedTuple):
    owner: dict[Any, Any]
    key: Any
    values: list[Any]
    line: int | None


def repeated_keys(owner: dict[Any, Any], pairs: Iterable[tuple[Any, Any, int | None]]) -> Iterator[RepeatedKey]:
    """`pairs` are the keys, values and lines that `owner` was written with."""
    found: dict[Any, RepeatedKey] = {}
    for key, value, line in pairs:
        earlier = found[key].values if key in found else []
        earlier.append(value)
        found[key] = RepeatedKey(owner, key, earlier, line)
    return (each for each in found.values() if len(each.values) > 1)


def join_repeated(repeats: Iterable[RepeatedKey], path: Path) -> list[Note]:
    """Give each key all that its values say. Where they disagree, the last stays, with a warning."""
    notes = []
    for owner, key, values, line in repeats:
        row = f"line {line}" if line else f"'{key}'"
        owner[key], agree = _joined(values)
        if agree:
            notes.append(Note("merged", row, f"'{key}' is listed more than once, and is read as one"))
        else:
            detail = f"'{key}' is listed twice, with different values; where they differ, the last is read"
            notes.append(Note("skipped", row, detail))
    if lost := [note for note in notes if note.action == "skipped"]:
        more = f" `catalog validate` lists all {len(lost)} such keys." if len(lost) > 1 else ""
        logger.warning("warning: %s, %s: %s.%s", path, lost[0].row, lost[0].detail, more)
    return notes


def _joined(values: list[Any]) -> tuple[Any, bool]:
    """And whether they agree. Objects are joined one level deep: two operations under one method are no halves."""
    if not all(isinstance(value, dict) for value in values):
        return values[-1], all(value == values[0] for value in values)
    joined = {key: item for value in values for key, item in value.items()}
    return joined, all(joined[key] == item for value in values for key, item in value.items() if key not in _WORDING)

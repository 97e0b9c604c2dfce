"""Files of rows: JSON Lines, a JSON array, a sheet, or a dataset."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import orjson

from apizoo.errors import InputError
from apizoo.io.dataset import is_dataset, read_dataset
from apizoo.io.files import json_error, open_text, parse_json
from apizoo.io.sheets import is_workbook, read_sheet

_GAP = re.compile(r"[\s,]*")


@dataclass(slots=True)
class Record:
    path: Path
    line: int
    fields: dict[str, Any]

    def error(self, cause: str) -> InputError:
        return InputError(cause, self.path, self.line)

    def first(self, *names: str) -> Any:
        """The value of the first of these fields that has one."""
        for name in names:
            if (value := self.fields.get(name)) not in (None, ""):
                return value
        return None

    def identifier(self, *names: str) -> str | None:
        """An id as text: `7`, `7.0` and `"7"` are the same."""
        value = self.first(*names)
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        if isinstance(value, bool) or not isinstance(value, str | int | None):
            raise self.error(f"an id must be text or a whole number, not {json.dumps(value, default=str)[:40]}")
        return None if value is None else str(value).strip()


def read_records(path: Path, headers: Collection[str] = ()) -> Iterator[Record]:
    """The rows of a file. A sheet's header is the first row that has one of `headers`."""
    empty = True
    for line, fields in _read_rows(path, headers):
        if not isinstance(fields, dict):
            raise InputError(f"expected a JSON object, found {json.dumps(fields)[:40]}", path, line)
        empty = False
        yield Record(path, line, fields)
    if empty:
        raise InputError("the file is empty: it has no rows", path)


def _read_rows(path: Path, headers: Collection[str]) -> Iterator[tuple[int, Any]]:
    if is_dataset(path):
        yield from read_dataset(path)
        return
    if is_workbook(path):
        yield from read_sheet(path, headers)
        return
    with open_text(path) as stream:
        # Files that were joined end to end keep a byte order mark at each joint.
        lines = ((number, line.lstrip("\ufeff")) for number, line in enumerate(stream, 1))
        number, first = next(((number, line) for number, line in lines if line.strip()), (0, ""))
        opening = first.lstrip()[:1]
        if opening == "[" or first.strip() == "{":
            yield from _json_values(first + stream.read(), path, number)
        elif opening == "{" or (first and (not headers or path.suffix.lower() in (".json", ".jsonl"))):
            yield from _json_lines(chain([(number, first)], lines), path)
        elif first:
            yield from read_sheet(path, headers)


def _json_lines(lines: Iterable[tuple[int, str]], path: Path) -> Iterator[tuple[int, Any]]:
    for number, line in lines:
        if line := line.strip():
            try:
                yield number, orjson.loads(line)
            except orjson.JSONDecodeError:  # the standard reader takes more, and explains better
                yield number, parse_json(line, path, number)


def _json_values(text: str, path: Path, first_line: int) -> Iterator[tuple[int, Any]]:
    """The items of an array, or objects printed one after another, each with the line it starts on."""
    in_array = text.lstrip().startswith("[")
    position = text.index("[") + 1 if in_array else 0
    decoder = json.JSONDecoder()
    line, counted = first_line, 0
    while True:
        position = _GAP.match(text, position).end()  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, position), position
        if text.startswith("]", position) if in_array else position == len(text):
            break
        try:
            value, position = decoder.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            raise json_error(error, path, first_line) from None
        yield line, value
    if text[position + 1 :].strip():
        raise InputError("text follows the end of the JSON array", path, line)

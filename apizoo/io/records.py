"""Files of rows: JSON Lines, a JSON array, a sheet, or a dataset."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

import orjson

from apizoo.errors import InputError
from apizoo.io.dataset import is_dataset, read_dataset
from apizoo.io.files import MAX_DEPTH, check_depth, check_text, json_error, open_text, parse_json
from apizoo.io.sheets import is_blank, is_workbook, read_sheet, sheet_place
from apizoo.io.workbooks import NoValue

_GAP = re.compile(r"[\s,]*")
_WHOLE_NUMBER = re.compile(r"(\d+)[.,]0")


@dataclass(slots=True)
class FileRecord:
    path: Path
    line: int
    fields: dict[str, Any]

    @property
    def place(self) -> str:
        return f"{self.path}, line {self.line}"

    def error(self, cause: str) -> InputError:
        return InputError(cause, self.place)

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


@dataclass(slots=True)
class SheetRow(FileRecord):
    """Its `fields` are the cells as they stand. `first` and `identifier` see past how a spreadsheet writes them."""

    sheet: str = ""
    lost: dict[str, str] = field(default_factory=dict)  # why a column's cell has no value, though it is not blank

    @property
    def place(self) -> str:
        return f"{sheet_place(self.path, self.sheet)}, line {self.line}"

    def first(self, *names: str) -> Any:
        for name in names:
            if name in self.lost:
                raise self.error(self.lost[name])
            if not is_blank(value := self.fields.get(name)):
                return value.strip() if isinstance(value, str) else value
        return None

    def identifier(self, *names: str) -> str | None:
        text = FileRecord.identifier(self, *names)
        return text and without_decimal_zero(text)


def without_decimal_zero(text: str) -> str:
    """`7.0` is how a column of numbers holds `7`."""
    return whole[1] if (whole := _WHOLE_NUMBER.fullmatch(text)) else text


def read_records(path: Path, headers: Collection[str] = ()) -> Iterator[FileRecord]:
    """The rows of a file. A sheet's header is the first row that has one of `headers`."""
    empty = True
    for record in _read_records(path, headers):
        empty = False
        yield record
    if empty:
        raise InputError("the file is empty: it has no rows", path)


def _read_records(path: Path, headers: Collection[str]) -> Iterator[FileRecord]:
    if is_dataset(path):
        yield from _objects(read_dataset(path), path)
        return
    if is_workbook(path):
        yield from _sheet_rows(path, headers)
        return
    with open_text(path) as stream:
        # Files that were joined end to end keep a byte order mark at each joint.
        lines = ((number, line.lstrip("\ufeff")) for number, line in enumerate(stream, 1))
        number, first = next(((number, line) for number, line in lines if line.strip()), (0, ""))
        opening = first.lstrip()[:1]
        if opening == "[" or first.strip() == "{":
            yield from _objects(_json_values(first + stream.read(), path, number), path)
        elif opening == "{" or (first and (not headers or path.suffix.lower() in (".json", ".jsonl"))):
            yield from _objects(_json_lines(chain([(number, first)], lines), path), path)
        elif first:
            yield from _sheet_rows(path, headers)


def _objects(values: Iterable[tuple[int, Any]], path: Path) -> Iterator[FileRecord]:
    for line, fields in values:
        if not isinstance(fields, dict):
            raise InputError(f"expected a JSON object, found {json.dumps(fields)[:40]}", path, line)
        yield FileRecord(path, line, fields)


def _sheet_rows(path: Path, headers: Collection[str]) -> Iterator[SheetRow]:
    for sheet, line, cells in read_sheet(path, headers):
        lost = {name: cell.cause for name, cell in cells.items() if isinstance(cell, NoValue)}
        yield SheetRow(path, line, cells | dict.fromkeys(lost), sheet, lost)


def parse_json_line(line: str, path: Path, number: int) -> Any:
    try:
        return orjson.loads(line)
    except orjson.JSONDecodeError:  # the standard reader takes more, and explains better
        check_text(line, path, number)
        return parse_json(line, path, number)


def _json_lines(lines: Iterable[tuple[int, str]], path: Path) -> Iterator[tuple[int, Any]]:
    for number, line in lines:
        if line := line.strip():
            value = parse_json_line(line, path, number)
            if line.count("[") + line.count("{") > MAX_DEPTH:  # counting is far quicker than walking
                check_depth(value, path, number)
            yield number, value


def _json_values(text: str, path: Path, first_line: int) -> Iterator[tuple[int, Any]]:
    """The items of an array, or objects printed one after another, each with the line it starts on."""
    check_text(text, path, first_line)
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
        check_depth(value, path, line)
        yield line, value
    if text[position + 1 :].strip():
        raise InputError("text follows the end of the JSON array", path, line)

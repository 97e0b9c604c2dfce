"""CSV files and Excel workbooks, as people save them."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from apizoo.errors import InputError
from apizoo.io.files import MAX_DOCUMENT_BYTES, open_binary, read_text, warn_once
from apizoo.io.workbooks import NoValue, Worksheet, read_worksheets

Rows = Iterator[tuple[int, list[Any]]]

_DELIMITERS = ",;\t|"
_HEADER_SEARCH_ROWS = 30
# Columns that a table of anything may have.
_COMMON_COLUMNS = frozenset("id name description summary purpose notes text url source label field".split())
_CHANGE_LOG = re.compile(r"change_?log|changes|(?:\w+_)?history|revisions?|release_notes")


def is_workbook(path: Path) -> bool:
    with open_binary(path) as stream:
        start = stream.read(4)
    if start == b"\xd0\xcf\x11\xe0":
        raise InputError("this is an old or encrypted Excel file; save it as .xlsx or CSV", path)
    return start == b"PK\x03\x04"


def column_name(cell: Any) -> str:
    """`Task ID`, `task-id` and `taskId` are all `task_id`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", "" if cell is None else str(cell))
    return "_".join(re.findall(r"[^\W_]+", spaced.lower()))


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def read_sheet(path: Path, headers: Collection[str]) -> Iterator[tuple[str, int, dict[str, Any]]]:
    """Each row below the header: its worksheet if there are several, its line, and its cells by column name.

    Blank rows are passed over. No cell is changed.
    """
    tables = _workbook_tables(path, headers) if is_workbook(path) else _csv_table(path, headers)
    if not tables:
        wanted = ", ".join(list(headers)[:6])
        raise InputError(f"found no header row; it needs columns such as {wanted}", path, 1)
    for title, rows in tables.items():
        sheet = title if len(tables) > 1 else ""
        yield from ((sheet, *row) for row in _named_rows(rows, sheet_place(path, sheet)))


def sheet_place(path: Path, sheet: str) -> str:
    return f"{path}, worksheet '{sheet}'" if sheet else str(path)


def _named_rows(rows: Rows, place: str) -> Iterator[tuple[int, dict[str, Any]]]:
    header_line, header = next(rows)
    names = [column_name(cell) for cell in header]
    if repeated := next((name for name in names if name and names.count(name) > 1), None):
        raise InputError(f"the column '{repeated}' appears twice", place, header_line)
    for line, cells in rows:
        if not all(map(is_blank, cells[len(names) :])):
            cause = f"the row has more cells than the header's {len(names)}; quote a cell that holds the separator"
            raise InputError(cause, place, line)
        padded = cells[: len(names)] + [None] * (len(names) - len(cells))
        is_fence = cells[:1] == ["```"] and not any(cells[1:])  # a table copied out of Markdown
        is_header = all(column_name(cell) == name for cell, name in zip(padded, names, strict=True))
        if not (is_fence or is_header or all(map(is_blank, cells))):
            yield line, {name: cell for name, cell in zip(names, padded, strict=True) if name}


def _find_header(rows: Rows, headers: Collection[str]) -> tuple[int, int]:
    """How many of `headers` the best of the first rows has, and that row's index."""
    counts = [len({*map(column_name, row)} & {*headers}) for _, row in islice(rows, _HEADER_SEARCH_ROWS)]
    best = max(counts, default=0)
    return best, counts.index(best) if best else 0


def _csv_table(path: Path, headers: Collection[str]) -> dict[str, Rows]:
    text = read_text(path, newline="")
    found = {mark: _find_header(_csv_rows(text, mark, path, strict=False), headers) for mark in _DELIMITERS}
    delimiter = max(found, key=lambda mark: found[mark][0])
    count, index = found[delimiter]
    return {"": islice(_csv_rows(text, delimiter, path, strict=True), index, None)} if count else {}


def _csv_rows(text: str, delimiter: str, path: Path, *, strict: bool) -> Rows:
    csv.field_size_limit(MAX_DOCUMENT_BYTES)
    # Blanks around a quoted cell are no part of it, but the reader would take them to be.
    ends = re.escape(delimiter) + r"\r\n"
    text = re.sub(rf'(?<![^{ends}]) *+("(?:[^"]++|"")*+") *+(?![^{ends}])', r"\1", text)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=strict)
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"not valid CSV: {error}; check this row's quotes", path, line) from None


def _workbook_tables(path: Path, headers: Collection[str]) -> dict[str, Rows]:
    """The visible worksheets that are most plainly what is wanted. A warning names the other tables."""
    found = [(sheet, *_find_header(enumerate(sheet.rows, 1), headers)) for sheet in read_worksheets(path)]
    ranked = [(sheet, index, _rank(sheet, index, headers)) for sheet, count, index in found if count]
    best = max((rank for sheet, _, rank in ranked if not sheet.is_hidden), default=None)
    tables: dict[str, Rows] = {}
    for sheet, index, rank in ranked:
        if sheet.is_hidden or rank != best:
            why = "it is hidden" if sheet.is_hidden else "it looks like a table of something else"
            warn_once(f"the worksheet '{sheet.title}' is not read: {why}", path)
        else:
            tables[sheet.title] = islice(enumerate(sheet.rows, 1), index, None)
            if lost := next((cell for row in sheet.rows[index:] for cell in row if isinstance(cell, NoValue)), None):
                warn_once(f"in the worksheet '{sheet.title}', {lost.cause}", path)
    return tables


def _rank(sheet: Worksheet, header_index: int, headers: Collection[str]) -> tuple[bool, ...]:
    columns = [name for name in map(column_name, sheet.rows[header_index]) if name]
    known = {*columns} & {*headers}
    is_change_log = columns[0] == "date" or _CHANGE_LOG.fullmatch(column_name(sheet.title))
    # A legend lists the columns' names one below another, each beside its meaning.
    return not is_change_log, len(known) > 1 or len(columns) == 1, bool(known - _COMMON_COLUMNS)

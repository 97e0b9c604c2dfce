"""CSV files and Excel workbooks, as people save them."""

import csv
import io
import re
import zipfile
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from apizoo.errors import InputError
from apizoo.io.files import MAX_DOCUMENT_BYTES, check_size, open_binary, read_text

Rows = Iterator[tuple[int, list[Any]]]

_DELIMITERS = ",;\t|"
_HEADER_SEARCH_ROWS = 30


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


def read_sheet(path: Path, headers: Collection[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    """The rows below the header, by column name, with their line numbers. Blank rows are passed over."""
    tables = _workbook_tables(path, headers) if is_workbook(path) else _csv_table(path, headers)
    found = False
    for rows in tables:
        found = True
        yield from _named_rows(rows, path)
    if not found:
        wanted = ", ".join(list(headers)[:6])
        raise InputError(f"found no header row; it needs columns such as {wanted}", path, 1)


def _named_rows(rows: Rows, path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    header_line, header = next(rows)
    names = [column_name(cell) for cell in header]
    if repeated := next((name for name in names if name and names.count(name) > 1), None):
        raise InputError(f"the column '{repeated}' appears twice", path, header_line)
    for line, row in rows:
        cells = [cell.strip() if isinstance(cell, str) else cell for cell in row]
        if any(cell not in (None, "") for cell in cells[len(names) :]):
            cause = f"the row has more cells than the header's {len(names)}; quote a cell that holds the separator"
            raise InputError(cause, path, line)
        is_fence = cells[:1] == ["```"] and not any(cells[1:])  # a table copied out of Markdown
        if any(cell not in (None, "") for cell in cells) and not is_fence and [*map(column_name, cells)] != names:
            padded = cells + [None] * (len(names) - len(cells))
            yield line, {name: cell for name, cell in zip(names, padded, strict=False) if name}


def _find_header(rows: Rows, headers: Collection[str]) -> tuple[int, int]:
    """How many of `headers` the best of the first rows has, and that row's index."""
    counts = [len({*map(column_name, row)} & {*headers}) for _, row in islice(rows, _HEADER_SEARCH_ROWS)]
    best = max(counts, default=0)
    return best, counts.index(best) if best else 0


def _csv_table(path: Path, headers: Collection[str]) -> Iterator[Rows]:
    text = read_text(path)
    found = {mark: _find_header(_csv_rows(text, mark, path, strict=False), headers) for mark in _DELIMITERS}
    delimiter = max(found, key=lambda mark: found[mark][0])
    count, index = found[delimiter]
    if count:
        yield islice(_csv_rows(text, delimiter, path, strict=True), index, None)


def _csv_rows(text: str, delimiter: str, path: Path, *, strict: bool) -> Rows:
    csv.field_size_limit(MAX_DOCUMENT_BYTES)
    # Blanks after a closing quote are common and harmless, but the strict reader refuses them.
    text = re.sub(r'" +$', '"', text, flags=re.MULTILINE)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"not valid CSV: {error}; check this row's quotes", path, line) from None


def _workbook_tables(path: Path, headers: Collection[str]) -> Iterator[Rows]:
    import openpyxl

    check_size(path)
    with open_binary(path) as stream:
        try:
            if sum(member.file_size for member in zipfile.ZipFile(stream).infolist()) > MAX_DOCUMENT_BYTES:
                raise InputError(f"unpacks to more than {MAX_DOCUMENT_BYTES // 2**20} MiB", path)
            workbook = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            for sheet in workbook.worksheets:
                sheet.reset_dimensions()
            sheets = [[*map(list, sheet.iter_rows(values_only=True))] for sheet in workbook.worksheets]
        except (zipfile.BadZipFile, KeyError, ValueError, OSError, SyntaxError) as error:
            raise InputError(f"not a readable Excel workbook: {error}", path) from None
    for rows in sheets:
        count, index = _find_header(enumerate(rows, 1), headers)
        if count:
            yield islice(enumerate(rows, 1), index, None)

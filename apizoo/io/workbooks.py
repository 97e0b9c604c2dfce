"""The cells of an Excel workbook's worksheets."""

import warnings
from pathlib import Path
from typing import Any, NamedTuple

from apizoo.errors import InputError
from apizoo.io.files import MAX_DOCUMENT_BYTES, check_size, open_binary


class NoValue(NamedTuple):
    """A cell that is not blank, but whose value the file does not hold."""

    cause: str


class Worksheet(NamedTuple):
    title: str
    is_hidden: bool
    rows: list[list[Any]]


def read_worksheets(path: Path) -> list[Worksheet]:
    import zipfile

    import openpyxl

    check_size(path)
    # openpyxl warns of each feature that it could not save again.
    with open_binary(path) as stream, warnings.catch_warnings(action="ignore"):
        try:
            if sum(member.file_size for member in zipfile.ZipFile(stream).infolist()) > MAX_DOCUMENT_BYTES:
                raise InputError(f"unpacks to more than {MAX_DOCUMENT_BYTES // 2**20} MiB", path)
            computed = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            written = openpyxl.load_workbook(stream, read_only=True)
            return [*map(_worksheet, computed.worksheets, written.worksheets)]
        except (zipfile.BadZipFile, KeyError, ValueError, OSError, SyntaxError) as error:
            raise InputError(f"not a readable Excel workbook: {error}", path) from None


def _worksheet(computed: Any, written: Any) -> Worksheet:
    computed.reset_dimensions()
    written.reset_dimensions()
    rows = [[*map(_value, *pair)] for pair in zip(computed.iter_rows(), written.iter_rows(), strict=True)]
    return Worksheet(computed.title, computed.sheet_state != "visible", rows)


def _value(computed: Any, written: Any) -> Any:
    if computed.data_type == "e":
        return NoValue(f"cell {written.coordinate} holds the error {computed.value}")
    if written.data_type == "f" and computed.value is None and computed.data_type != "str":
        return NoValue(
            f"cell {written.coordinate} holds a formula that was never computed; save the file from a spreadsheet"
        )
    return computed.value

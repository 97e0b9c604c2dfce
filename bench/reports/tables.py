"""Tables as files. Text stays text: no cell is a formula, and none is markup."""

import csv
import io
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from apizoo.io.files import write_text

Row = dict[str, Any]

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Control characters written out, so that text cannot move a cursor or reorder a line."""
    return _CONTROL.sub(lambda match: ascii(match.group())[1:-1], text)


def write_csv(rows: Sequence[Row], columns: Sequence[str], path: Path) -> None:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_csv_cell(row.get(name)) for name in columns] for row in rows)
    write_text(path, text.getvalue())


def _csv_cell(value: Any) -> Any:
    if isinstance(value, dict):
        value = json.dumps(value, sort_keys=True) if value else None
    if isinstance(value, str):
        text = printable(value)
        return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
    return round(value, 6) if isinstance(value, float) else value


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *([markdown_text(cell) for cell in row] for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def markdown_text(text: str) -> str:
    text = " ".join(printable(text).split()).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"([\\`*\[\]|]|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", text)


def percent(rate: float | None) -> str:
    return "" if rate is None else f"{100 * rate:.1f}"


def with_interval(row: Row, name: str, kind: str = "") -> str:
    low, high = row.get(f"{name}{kind}_low"), row.get(f"{name}{kind}_high")
    return percent(row[name]) + ("" if low is None or high is None else f" ({100 * low:.0f}-{100 * high:.0f})")

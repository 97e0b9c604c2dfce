"""The table that parts stale from invented, for each library."""

from collections.abc import Sequence
from pathlib import Path

from bench.reports.boards import Board
from bench.reports.rows import LABELS
from bench.reports.tables import Row, percent, write_csv
from bench.store.format import Summary

_RATES = ("accuracy", "hallucination", "stale", "invented")
_COLUMNS = ("library", *LABELS, "docs", "signature", "n", *_RATES)
LIBRARIES_START = "library,model,catalog,"
_NOTE = "A hallucination is stale if the older release had all that the answer invents; otherwise it is invented."


def library_boards(summary: Summary) -> list[Board]:
    """No table for a run that has no older version to tell them apart by."""
    cells = [[row["library"], str(row["n"]), *(percent(row[name]) for name in _RATES)] for row in _rows(summary)]
    labels = filter(None, [summary["model"], summary["retriever"], summary.get("docs"), summary["strategy"]])
    title = f"{', '.join(labels)}: by library [{summary['signature']}]"
    return [Board(title, ["library", "n", *_RATES], 1, cells, [_NOTE])] if cells else []


def write_library_table(summaries: Sequence[Summary], folder: Path) -> None:
    """Write `libraries.csv`, if any of the runs has an older version."""
    if rows := [{**summary, **row} for summary in summaries for row in _rows(summary)]:
        write_csv(rows, _COLUMNS, folder / "libraries.csv")


def _rows(summary: Summary) -> list[Row]:
    return [
        {
            "library": library,
            "n": (n := each["n"]),
            "accuracy": each["correct"] / n,
            "hallucination": (each["stale"] + each["invented"]) / n,
            "stale": each["stale"] / n,
            "invented": each["invented"] / n,
        }
        for library, each in summary.get("libraries", {}).items()
    ]

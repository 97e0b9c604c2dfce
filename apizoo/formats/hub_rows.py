"""A user's own file of APIBench-style rows: of one of the three known hubs, or of any other."""

from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from apizoo.catalogs.data import HUBS, blank_hub, hub_marks
from apizoo.formats.apibench import read_apibench
from apizoo.io.records import read_records
from apizoo.model import Catalog, Hub


def is_hub_rows(document: Any) -> bool:
    first = document[0] if isinstance(document, list) and document else document
    return isinstance(first, dict) and "api_call" in first and "domain" in first


def is_eval_file(path: Path) -> bool:
    """APIBench's tasks, each with its catalog row under `api_data`."""
    return path.is_file() and any("api_data" in record.fields for record in islice(read_records(path, ["id"]), 1))


def read_hub_rows(document: Any, path: Path, eval_file: Path | None = None) -> Catalog:
    rows = document if isinstance(document, list) else [document]
    calls = [str(row.get("api_call")) for row in rows if isinstance(row, dict)]
    blank = Catalog(path.stem, "hub", f"the {path.stem} model hub", (), closed=True, hub=Hub())
    for name in HUBS:
        marks = hub_marks(name)
        if 2 * sum(any(mark in f" {call}" for mark in marks) for call in calls) > len(calls):
            blank = replace(blank_hub(name), name=path.stem, provenance="")
            break
    return read_apibench(blank, path, eval_file)

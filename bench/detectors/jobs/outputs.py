"""Keeping what a job writes off what it reads, and off the user's other files."""

from collections.abc import Iterable
from pathlib import Path

from apizoo import InputError
from bench.store.folder import RUN_FILES
from bench.store.outputs import refuse_foreign

SCORES_START = r'\{"id": ?.*"score": ?.*"detector": ?"'
WEIGHTS_START = r'(?s)\{\s*"format_version": .*"coefficients"'
_JOURNAL_START = r'\{"(key|request)": "[0-9a-f]{32}"'


def check_outputs(result: Path, own_start: str, journal: Path, inputs: Iterable[str | Path | None]) -> None:
    taken = {Path(path).resolve() for path in inputs if path}
    for path, start in ((result, own_start), (journal, _JOURNAL_START)):
        if path.is_dir():
            raise InputError("is a folder; give the name of a file to write", path)
        if path.resolve() in taken or (path.name in RUN_FILES and (path.parent / "manifest.json").exists()):
            raise InputError("would be written over; give another --out", path)
        refuse_foreign(path, start)
        taken.add(path.resolve())

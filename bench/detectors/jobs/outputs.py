"""Keeping what a job writes off what it reads."""

from collections.abc import Iterable
from pathlib import Path

from apizoo import InputError

_OF_A_RUN = ("manifest.json", "samples.jsonl", "summary.json", "leaderboard.csv", "journal.jsonl", "retrieved.json")


def check_outputs(outputs: Iterable[Path], inputs: Iterable[str | Path | None]) -> None:
    taken = {Path(path).resolve() for path in inputs if path}
    for path in outputs:
        if path.is_dir():
            raise InputError("is a folder; give the name of a file to write", path)
        if path.resolve() in taken or (path.name in _OF_A_RUN and (path.parent / "manifest.json").exists()):
            raise InputError("would be written over; give another --out", path)
        taken.add(path.resolve())

"""Logs as sources of tasks and answers."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from apizoo import Catalog, InputError, load_catalog
from apizoo.formats.logs import Log
from bench.runs.logs.counting import LeftOut, LogTally
from bench.runs.logs.judging import TurnScorer
from bench.runs.logs.turns import LoggedAnswer, logged_answers, stored_answers
from bench.runs.writing import Job
from bench.store.folder import RunFolder
from bench.store.format import Manifest, Sample

if TYPE_CHECKING:
    from bench.lookups import StoredLookups

Source = str | Path | Catalog | None


def turn_scorer(
    catalog: Source, older: Source, python: str | Path | None, lookups: "StoredLookups | None"
) -> TurnScorer:
    if not catalog:
        if older or lookups:
            raise InputError("--older and --look-up need a --catalog")
        return TurnScorer()
    earlier = load_catalog(older, python=python, listed=False) if older else None
    return TurnScorer(load_catalog(catalog, python=python, listed=False), earlier)


def log_job(file: Path, folder: RunFolder, manifest: Manifest, scorer: TurnScorer, is_named: bool) -> Job[LoggedAnswer]:
    """Unless the user has named it, the row takes the name of its turns' model, if they all have the same."""
    log = Log(file)
    tally = LogTally(str(file), lambda: LeftOut(log.history, log.skipped), None if is_named else manifest["settings"])
    return _job(folder, manifest, scorer, tally, logged_answers(log))


def stored_log_job(stored: RunFolder, target: RunFolder, manifest: Manifest, scorer: TurnScorer) -> Job[LoggedAnswer]:
    logs = stored.summary()["logs"]
    tally = LogTally(logs["file"], lambda: LeftOut(logs["history"], logs["skipped"]))
    manifest["settings"]["catalog"] = scorer.catalog.name
    return _job(target, manifest, scorer, tally, stored_answers(stored, logs["file"]))


def _job(
    folder: RunFolder, manifest: Manifest, scorer: TurnScorer, tally: LogTally, answers: Iterable[LoggedAnswer]
) -> Job[LoggedAnswer]:
    model = manifest["settings"]["model"]

    def samples(turns: list[LoggedAnswer]) -> list[Sample]:
        return [scorer.sample_of(tally.file, model, turn) for turn in turns]

    return Job(folder, manifest, scorer, tally, answers, samples)

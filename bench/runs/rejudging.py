"""Judging a stored run again. No model is loaded."""

import shlex
import shutil
from functools import cache
from itertools import starmap
from pathlib import Path
from typing import TYPE_CHECKING

from apizoo import Catalog, InputError
from bench.reports.results import Results
from bench.runs.manifest import add_note
from bench.runs.matching import with_tasks
from bench.runs.sources import with_python
from bench.runs.suite import Suite
from bench.runs.writing import finish, write_cell
from bench.store.folder import LOOKUPS, RunFolder, claiming, find_runs
from bench.store.format import Summary

if TYPE_CHECKING:
    from bench.lookups import StoredLookups


def rejudge(
    folder: str | Path,
    *,
    catalog: str | Path | Catalog | None = None,
    tasks: str | Path | None = None,
    rules: str | None = None,
    older: str | Path | Catalog | None = None,
    out: str | Path | None = None,
    python: str | Path | None = None,
    lookups: "StoredLookups | None" = None,
    note: str | None = None,
) -> Results:
    """Judge a stored run or grid again, in place or into `out`. What is not given stays as it was.

    `python` also takes the place of the interpreter in the run's own `env:` catalog.
    """
    source, root = Path(folder), Path(out or folder)

    @cache  # a loaded catalog has no hash, so only the stored sources make the key
    def load(
        own: str | None, own_tasks: str | None, rules: str, own_older: str | None, own_python: str | None
    ) -> Suite:
        against = catalog or (with_python(own, python) if own and python else own)
        return Suite.load(against, tasks or own_tasks, rules, older or own_older, python or own_python)

    def suite_of(stored: RunFolder) -> Suite:
        sources = stored.manifest()["sources"]
        if log := sources.get("logs"):
            cause = f"holds a scored log, and does not keep its tools; run `score --logs {shlex.quote(log)}` again"
            raise InputError(cause, stored.path)
        if not (catalog or sources["catalog"] or tasks or sources["tasks"]):
            raise InputError("its manifest names no catalog; give one with --catalog", stored.path)
        chosen = rules or stored.summary()["rules"]
        return load(sources["catalog"], sources["tasks"], chosen, sources["older"], sources.get("python"))

    runs = [(stored, RunFolder(root / stored.path.relative_to(source))) for stored in find_runs([source])]
    with claiming(root, [target for _, target in runs]):
        for stored, target in runs:
            _refuse_other_answers(stored, target)
        summaries = [_rewrite(stored, target, suite_of(stored), lookups, note) for stored, target in runs]
        return finish(root, summaries, is_grid=not RunFolder(source).is_run)


def _refuse_other_answers(stored: RunFolder, target: RunFolder) -> None:
    """Only an earlier copy of the same answers may be replaced."""
    if not target.is_run or target.path.resolve() == stored.path.resolve():
        return
    if target.has_journal or not _answers(target) <= _answers(stored):
        raise InputError("holds another run; give another --out", target.path)


def _answers(run: RunFolder) -> set[tuple[object, ...]]:
    answered = (each for each in run.samples() if not each["error"])
    return {(each["question"], each["sample"], each["response"], repr(each["tool_calls"])) for each in answered}


def _rewrite(
    stored: RunFolder, target: RunFolder, suite: Suite, lookups: "StoredLookups | None", note: str | None
) -> Summary:
    manifest, seconds = stored.manifest(), stored.summary()["seconds"]
    add_note(stored, manifest, note)
    manifest["sources"] |= suite.sources
    manifest["hashes"]["catalog"] = suite.catalog.digest
    if (replies := stored.path / LOOKUPS).exists() and not (target.path / LOOKUPS).exists():
        shutil.copyfile(replies, target.path / LOOKUPS)
    suite = suite.for_run(target.path, lookups)
    return write_cell(target, suite, manifest, starmap(suite.judge_again, with_tasks(stored, suite)), seconds)

"""Judging answers that were recorded earlier. No model is loaded."""

import shlex
import shutil
from collections.abc import Collection, Sequence
from itertools import starmap
from pathlib import Path
from typing import TYPE_CHECKING, Any

from apizoo import InputError
from apizoo.model import digest
from bench.reports.results import Results
from bench.runs.manifest import make_manifest, refuse_changes
from bench.runs.matching import with_tasks
from bench.runs.recorded import recordings
from bench.runs.sources import warn_of_unused_python, with_python
from bench.runs.suite import Suite
from bench.runs.writing import finish, write_cell
from bench.store.folder import DEFAULT_OUT, LOOKUPS, RunFolder, cell_folders, find_runs, slug
from bench.store.format import Settings

if TYPE_CHECKING:
    from bench.lookups import StoredLookups


def score(
    catalog: str | Path | None = None,
    responses: Sequence[str | Path] = (),
    *,
    logs: Sequence[str | Path] = (),
    tasks: str | Path | None = None,
    rules: str = "strict",
    older: str | Path | None = None,
    out: str | Path | None = None,
    model: str | None = None,
    retriever: str | None = None,
    command: str | None = None,
    python: str | Path | None = None,
    lookups: "StoredLookups | None" = None,
) -> Results:
    """Judge each file of `responses`. `model` and `retriever` label the rows, in place of the files' names.

    With `logs` in their place, judge each assistant turn against its row's tools, or else against `catalog`.
    """
    warn_of_unused_python(python, [catalog, older])
    if logs:
        from bench.runs.logs.scoring import score_logs

        if responses or tasks or retriever or rules != "strict":
            raise InputError("--logs goes with none of --responses, --tasks, --retriever and --rules")
        files = _paths(logs)
        commands = {file: command and _without(command, {*files} - {file}) for file in files}
        return score_logs(commands, catalog, older=older, python=python, out=out, model=model, lookups=lookups)
    if catalog is None and tasks is None:
        raise InputError("give a catalog for the answers, tasks that have their own tools, or logs")
    suite = Suite.load(catalog, tasks, rules, older, python)
    paths = _paths(responses)
    if not paths:
        raise InputError("give at least one file of answers with --responses")
    name = digest([suite.catalog.digest, suite.rules_name, [str(path.resolve()) for path in paths]])
    root = Path(out) if out else DEFAULT_OUT / f"scored_{slug(suite.catalog.name)}_{name[:8]}"
    recorded = recordings(paths)
    folders = cell_folders(root, [[each.name] for each in recorded])
    manifests = []
    for recording, folder in zip(recorded, folders, strict=True):
        labels = recording.labels(suite)
        settings: Settings = {
            "model": model or labels["model"],
            "retriever": retriever or labels["retriever"],
            "catalog": suite.catalog.name,
            "strategy": "direct",
        }
        others = [file for each in recorded if each != recording for file in (each.path, *each.files)]
        sources = suite.sources | {"responses": str(recording.path), "command": command and _without(command, others)}
        manifests.append(make_manifest("score", settings, {"catalog": suite.catalog.digest}, sources))
        refuse_changes(folder, manifests[-1])
        if recording.path.resolve() == (folder.path / "samples.jsonl").resolve():
            raise InputError("would be written over; give another --out, or use `rejudge`", recording.path)
    summaries = []
    for recording, folder, manifest in zip(recorded, folders, manifests, strict=True):
        own = suite.for_run(folder.path, lookups)
        summaries.append(write_cell(folder, own, manifest, recording.samples(own)))
    return finish(root, summaries, is_grid=len(recorded) > 1)


def _paths(files: Sequence[str | Path]) -> list[Path]:
    return [Path(files)] if isinstance(files, str | Path) else [*dict.fromkeys(map(Path, files))]


def _without(command: str, others: Collection[Path]) -> str:
    return shlex.join(word for word in shlex.split(command) if Path(word) not in others)


def rejudge(
    folder: str | Path,
    *,
    catalog: str | Path | None = None,
    tasks: str | Path | None = None,
    rules: str | None = None,
    older: str | Path | None = None,
    out: str | Path | None = None,
    python: str | Path | None = None,
    lookups: "StoredLookups | None" = None,
) -> Results:
    """Judge a stored run or grid again, in place or into `out`. What is not given stays as it was.

    `python` also takes the place of the interpreter in the run's own `env:` catalog.
    """
    source, root = Path(folder), Path(out or folder)
    summaries = []
    suites: dict[tuple[Any, ...], Suite] = {}
    for stored in find_runs([source]):
        manifest, before = stored.manifest(), stored.summary()
        sources = manifest["sources"]
        if log := sources.get("logs"):
            cause = f"holds a scored log, and does not keep its tools; run `score --logs {shlex.quote(log)}` again"
            raise InputError(cause, stored.path)
        if (against := catalog or sources["catalog"]) is None and not (tasks or sources["tasks"]):
            raise InputError("its manifest names no catalog; give one with --catalog", stored.path)
        if python and against and not catalog:
            against = with_python(str(against), python)
        judging = (rules or before["rules"], older or sources["older"], python or sources.get("python"))
        key = (against, tasks or sources["tasks"], *judging)
        suite = suites[key] = suites.get(key) or Suite.load(*key)
        target = RunFolder(root / stored.path.relative_to(source))
        if out and target.has_replies and target.path.resolve() != stored.path.resolve():
            raise InputError("holds another run; give another --out", target.path)
        manifest["sources"] = sources | suite.sources
        manifest["hashes"]["catalog"] = suite.catalog.digest
        with target.locked():
            if (replies := stored.path / LOOKUPS).exists() and not (target.path / LOOKUPS).exists():
                shutil.copyfile(replies, target.path / LOOKUPS)
            suite = suite.for_run(target.path, lookups)
            samples = starmap(suite.judge_again, with_tasks(stored, suite))
            summaries.append(write_cell(target, suite, manifest, samples, before["seconds"]))
    return finish(root, summaries, is_grid=not RunFolder(source).is_run)

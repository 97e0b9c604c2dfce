"""Judging answers that were recorded earlier. No model is loaded."""

import shlex
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from apizoo import Catalog, InputError
from apizoo.model import digest
from bench.reports.results import Results
from bench.runs.manifest import add_note, make_manifest, refuse_changes
from bench.runs.recorded import recordings
from bench.runs.sources import warn_of_unused_python
from bench.runs.suite import Suite
from bench.runs.writing import finish, write_cell
from bench.store.folder import DEFAULT_OUT, cell_folders, claiming, slug
from bench.store.format import Settings

if TYPE_CHECKING:
    from bench.lookups import StoredLookups


def score(
    catalog: str | Path | Catalog | None = None,
    responses: Sequence[str | Path] = (),
    *,
    logs: Sequence[str | Path] = (),
    tasks: str | Path | None = None,
    rules: str = "strict",
    older: str | Path | Catalog | None = None,
    out: str | Path | None = None,
    model: str | None = None,
    retriever: str | None = None,
    command: str | None = None,
    python: str | Path | None = None,
    lookups: "StoredLookups | None" = None,
    note: str | None = None,
    samples: int | None = None,
) -> Results:
    """Judge each file of `responses`. `model` and `retriever` label the rows, in place of the files' names.

    With `samples`, a file may repeat each id that often without numbering its answers in `sample`.
    With `logs` in place of answers, judge each assistant turn against its row's tools, or else against `catalog`.
    """
    warn_of_unused_python(python, [catalog, older])
    if logs:
        from bench.runs.logs.scoring import score_logs

        if responses or tasks or retriever or samples or rules != "strict":
            raise InputError("--logs goes with none of --responses, --tasks, --retriever, --samples and --rules")
        files = _paths(logs)
        commands = {file: command and _without(command, {*files} - {file}) for file in files}
        return score_logs(
            commands, catalog, older=older, python=python, out=out, model=model, lookups=lookups, note=note
        )
    if catalog is None and tasks is None:
        raise InputError("give a catalog for the answers, tasks that have their own tools, or logs")
    if samples is not None and samples < 1:
        raise InputError(f"--samples must be at least 1, not {samples}")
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
        if recording.path.resolve() == (folder.path / "samples.jsonl").resolve():
            raise InputError("would be written over; give another --out, or use `rejudge`", recording.path)
    summaries = []
    with claiming(root, folders):
        for folder, manifest in zip(folders, manifests, strict=True):
            refuse_changes(folder, manifest)
            add_note(folder, manifest, note)
        for recording, folder, manifest in zip(recorded, folders, manifests, strict=True):
            own = suite.for_run(folder.path, lookups)
            summaries.append(write_cell(folder, own, manifest, recording.samples(own, samples)))
        return finish(root, summaries, is_grid=len(recorded) > 1)


def _paths(files: Sequence[str | Path]) -> list[Path]:
    return [Path(files)] if isinstance(files, str | Path) else [*dict.fromkeys(map(Path, files))]


def _without(command: str, others: Collection[Path]) -> str:
    return shlex.join(word for word in shlex.split(command) if Path(word) not in others)

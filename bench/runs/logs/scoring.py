"""From log files to run folders."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from apizoo import Catalog, InputError, load_catalog
from apizoo.formats.logs import Log
from apizoo.model import digest
from bench.judge import JUDGE_VERSION, Judge
from bench.reports.results import Results
from bench.runs.logs.counting import LogTally
from bench.runs.logs.judging import TurnJudge
from bench.runs.manifest import add_note, make_manifest, refuse_changes
from bench.runs.sources import findable, findable_python
from bench.runs.writing import finish, write_summary
from bench.secrets import masked_each
from bench.store.folder import DEFAULT_OUT, LOOKUPS, RunFolder, cell_folders, claiming, slug
from bench.store.format import Manifest, Sample, Settings, Summary
from bench.store.signature import Signature

if TYPE_CHECKING:
    from bench.lookups import StoredLookups


def score_logs(
    commands: Mapping[Path, str | None],
    catalog: str | Path | Catalog | None,
    *,
    older: str | Path | Catalog | None,
    python: str | Path | None,
    out: str | Path | None,
    model: str | None,
    lookups: "StoredLookups | None",
    note: str | None,
) -> Results:
    """Write a run for each log. `commands` has the files, each with the command that scores it alone."""
    judge = None
    if catalog:
        earlier = load_catalog(older, python=python, listed=False) if older else None
        judge = Judge(load_catalog(catalog, python=python, listed=False), earlier)
    elif older or lookups:
        raise InputError("--older and --look-up need a --catalog")
    files, catalog_hash = [*commands], judge.catalog.digest if judge else digest(None)
    name = digest([catalog_hash, [str(file.resolve()) for file in files]])
    root = Path(out) if out else DEFAULT_OUT / f"logs_{slug(files[0].stem)}_{name[:8]}"
    sources = {"catalog": findable(catalog), "tasks": None, "older": findable(older)}
    if python:
        sources["python"] = findable_python(python)
    runs = []
    for file, folder in zip(files, cell_folders(root, [[file.stem] for file in files]), strict=True):
        settings: Settings = {
            "model": model or file.stem,
            "retriever": "unknown",
            "catalog": judge.catalog.name if judge else "logged tools",
            "strategy": "direct",
        }
        own = sources | {"logs": str(file), "command": commands[file]}
        manifest = make_manifest("score", settings, {"catalog": catalog_hash}, own)
        if file.resolve() == (folder.path / "samples.jsonl").resolve():
            raise InputError("would be written over; give another --out", file)
        runs.append((Log(file), folder, manifest))
    with claiming(root, [folder for _, folder, _ in runs]):
        for _, folder, manifest in runs:
            refuse_changes(folder, manifest)
            add_note(folder, manifest, note)
        summaries = [_write(*run, judge, lookups, is_named=bool(model)) for run in runs]
        return finish(root, summaries, is_grid=len(files) > 1)


def _write(
    log: Log,
    folder: RunFolder,
    manifest: Manifest,
    judge: Judge | None,
    lookups: "StoredLookups | None",
    *,
    is_named: bool,
) -> Summary:
    rules, settings, hashes = "strict", manifest["settings"], manifest["hashes"]
    if judge and (lookups or (folder.path / LOOKUPS).exists()):
        from bench.lookups import run_lookups

        rules, judge = "strict+lookups", judge.with_lookups(run_lookups(folder.path, lookups))
    turn_judge, tally = TurnJudge(log.path, judge), LogTally(settings["model"])
    folder.write_samples(tally.counting(masked_each(_samples(log, turn_judge))))
    figures, logs = tally.rated.figures(), tally.figures(log)
    if len(logs["by_model"]) == 1 and not is_named:
        [settings["model"]] = logs["by_model"]
    hashes["tasks"] = turn_judge.hash.hexdigest()
    summary: Summary = {
        **settings,
        "rules": "strict",
        "signature": str(Signature(rules, JUDGE_VERSION, hashes["catalog"][:6], hashes["tasks"][:6])),
        "tasks": figures["n"] + figures["errors"],
        "subset": False,
        "smoke_test": False,
        "measures": None,
        **figures,  # type: ignore[typeddict-item]  # mypy wants the optional fields too
        "no_call": None,
        "stale": figures["stale"] if manifest["sources"]["older"] else None,
        "seconds": None,
        "baselines": {},
        "command": manifest["sources"]["command"],
        "turns_without_call": logs["turns"]["without_call"],
        "logs": logs,
    }
    return write_summary(folder, manifest, summary)


def _samples(log: Log, judge: TurnJudge) -> Iterator[Sample]:
    """A file in which no turn can be read is bad input, and leaves the folder as it was."""
    first_error, has_read = None, False
    for sample in map(judge.sample, log.turns()):
        first_error, has_read = first_error or sample["error"], has_read or not sample["error"]
        yield sample
    if not has_read:
        raise InputError(first_error) if first_error else InputError("it holds no turn of an assistant", log.path)

"""Writing what a run or a scoring found: its samples, its summary and its leaderboard."""

from collections.abc import Iterable
from pathlib import Path
from typing import cast

from bench.reports.results import Results
from bench.reports.rows import write_leaderboard
from bench.runs.libraries import LibraryTally
from bench.runs.suite import Suite
from bench.runs.tally import Tally
from bench.secrets import masked
from bench.store.folder import RunFolder, masked_samples
from bench.store.format import FROM_FINDINGS, Manifest, Sample, Summary


def write_cell(
    folder: RunFolder, suite: Suite, manifest: Manifest, samples: Iterable[Sample], seconds: float | None = None
) -> Summary:
    """The samples go first: if reading them fails, the folder is as it was."""
    tally, by_library = Tally(), LibraryTally(suite.catalog)
    samples = tally.counting(masked_samples(suite.settled(samples)))
    folder.write_samples(by_library.counting(samples) if suite.has_older else samples)
    task_ids = [*tally.tasks]
    manifest["hashes"]["tasks"] = suite.tasks_hash(task_ids)
    summary: Summary = {
        **manifest["settings"],
        "rules": suite.rules_name,
        "signature": str(suite.signature(task_ids)),
        "tasks": len(task_ids),
        "subset": len(task_ids) < len(suite.tasks),
        "smoke_test": suite.is_smoke_test,
        "measures": suite.measures(task_ids),
        **tally.figures(),  # type: ignore[typeddict-item]  # mypy wants the optional fields too
        "seconds": None if seconds is None else round(seconds, 1),
        "baselines": suite.baselines(task_ids),
        "command": manifest["sources"].get("command"),
    }
    if suite.catalog.name.partition("/")[0] == "bfcl":
        from bench.runs.categories import bfcl_figures

        summary["bfcl"] = bfcl_figures(summary["domains"])
    if "temperature" in tally.refused_settings:
        summary.pop("temperature", None)
    if "seed" in tally.refused_settings:
        summary.pop("seed", None)
    if not suite.has_older:
        summary["stale"] = None
    elif suite.gives_findings:
        summary["libraries"] = by_library.counts()
    if not suite.gives_findings:
        summary = cast(Summary, {**summary, **dict.fromkeys(FROM_FINDINGS)})
    return write_summary(folder, manifest, summary)


def write_summary(folder: RunFolder, manifest: Manifest, summary: Summary) -> Summary:
    if note := manifest.get("note"):
        summary["note"] = note
    summary = masked(summary)
    folder.write("manifest.json", manifest)
    folder.write("summary.json", summary)
    write_leaderboard([summary], folder.path / "leaderboard.csv")
    return summary


def finish(out: Path, summaries: list[Summary], *, is_grid: bool) -> Results:
    if is_grid and summaries:
        write_leaderboard(summaries, out / "leaderboard.csv")
    return Results(out, summaries)

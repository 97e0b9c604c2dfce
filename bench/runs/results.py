"""Writing what a run or a scoring found: its samples, its summary and its leaderboard."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.leaderboard.rows import leaderboard_rows, write_leaderboard
from bench.leaderboard.tally import Tally
from bench.runs.folder import RunFolder, Sample
from bench.runs.suite import Suite


@dataclass(frozen=True)
class Results:
    folder: Path
    summaries: list[dict[str, Any]]  # one for each cell, as in its `summary.json`

    @property
    def complete(self) -> bool:
        return all(summary["complete"] for summary in self.summaries)

    @property
    def leaderboard(self) -> list[dict[str, Any]]:
        return leaderboard_rows(self.summaries)


def write_cell(
    folder: RunFolder, suite: Suite, manifest: dict[str, Any], samples: Iterable[Sample], seconds: float | None = None
) -> dict[str, Any]:
    """The samples go first: if reading them fails, the folder is as it was."""
    tally = Tally()
    folder.write_samples(tally.counting(samples))
    manifest["hashes"]["tasks"] = suite.tasks_hash(tally.task_ids)
    summary = {
        **manifest["settings"],
        "rules": suite.rules_name,
        "signature": suite.signature(tally.task_ids),
        "tasks": len(tally.task_ids),
        "subset": len(tally.task_ids) < len(suite.tasks),
        "smoke_test": suite.is_smoke_test,
        **tally.summary(),
        "seconds": None if seconds is None else round(seconds, 1),
        "baselines": suite.baselines(tally.task_ids),
        "command": manifest["sources"].get("command"),
    }
    if not suite.has_older:
        summary["stale"] = None
    folder.write("manifest.json", manifest)
    folder.write("summary.json", summary)
    write_leaderboard([summary], folder.path / "leaderboard.csv")
    return summary


def finish(out: Path, summaries: list[dict[str, Any]], *, is_grid: bool) -> Results:
    if is_grid and summaries:
        write_leaderboard(summaries, out / "leaderboard.csv")
    return Results(out, summaries)

"""What a run, a scoring or a report gives back."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.reports.rows import leaderboard_rows
from bench.store.format import Summary


@dataclass(frozen=True)
class Results:
    folder: Path
    summaries: list[Summary]  # one for each cell, as in its `summary.json`

    @property
    def complete(self) -> bool:
        return all(summary["complete"] for summary in self.summaries)

    @property
    def leaderboard(self) -> list[dict[str, Any]]:
        return leaderboard_rows(self.summaries)

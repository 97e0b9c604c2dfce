"""What a run, a scoring or a report gives back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from apizoo.errors import InputError
from bench.reports.gate import MAX_UNCHECKED, Gate, GateResult
from bench.reports.rows import COLUMNS, LABELS, leaderboard_rows, row_of
from bench.store.folder import RunFolder
from bench.store.format import StoredFinding, Summary

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Results:
    folder: Path
    summaries: list[Summary]  # one for each cell, as in its `summary.json`
    runs: Sequence[Path] = ()  # the cells' folders, where they are not `folder` or in it

    @property
    def complete(self) -> bool:
        return all(summary["complete"] for summary in self.summaries)

    @property
    def leaderboard(self) -> list[dict[str, Any]]:
        return leaderboard_rows(self.summaries)

    def gate(self, max_hallucination: float | None = None, max_unchecked: float = MAX_UNCHECKED) -> GateResult:
        """The `status` that the command would end with under these limits, and its `messages`."""
        return Gate(max_hallucination, max_unchecked).decide(self.summaries)

    def leaderboard_frame(self) -> "pd.DataFrame":
        """A row for each cell, with the columns of `leaderboard.csv`."""
        import pandas as pd

        return pd.DataFrame(self.leaderboard, columns=list(COLUMNS))

    def samples_frame(self) -> "pd.DataFrame":
        """A row for each answer: its `run`, that run's labels, and the fields of `samples.jsonl`."""
        import pandas as pd

        return pd.DataFrame(self._samples())

    def findings_frame(self) -> "pd.DataFrame":
        """A row for each finding, in the order written, after its answer's labels, `task_id` and `verdict`."""
        import pandas as pd

        of_answer = ["run", *LABELS, "task_id", "sample", "verdict"]
        rows = [
            {name: sample.get(name) for name in of_answer} | finding
            for sample in self._samples()
            for finding in sample["findings"]
        ]
        return pd.DataFrame(rows, columns=[*of_answer, *StoredFinding.__annotations__])

    def _samples(self) -> Iterator[dict[str, Any]]:
        for run in self._runs():
            row = row_of(run.summary())
            labels = {"run": str(run.path)} | {name: row[name] for name in LABELS}
            for sample in run.samples():
                yield labels | sample | {"model": sample.get("model") or labels["model"]}  # a logged turn has its own

    def _runs(self) -> list[RunFolder]:
        root = RunFolder(self.folder)
        if self.runs:
            return [*map(RunFolder, self.runs)]
        # A grid's folder may also hold the cells of an earlier grid.
        found = [root] if root.is_run else [RunFolder(each.parent) for each in sorted(root.path.rglob("summary.json"))]
        runs = [run for run in found if run.is_run and row_of(run.summary()) in map(row_of, self.summaries)]
        if len(runs) < len(self.summaries):
            raise InputError("does not hold the answers of these results", self.folder)
        return runs

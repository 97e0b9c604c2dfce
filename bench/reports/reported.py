"""The runs of one report, each with what depends on the others."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bench.reports.mistakes import Mistake, MistakeFinder
from bench.reports.rows import has_borrowed_rules
from bench.store.folder import RunFolder, json_line
from bench.store.format import Sample, Summary


@dataclass(frozen=True)
class ReportedRun:
    folder: RunFolder
    summary: Summary
    finder: MistakeFinder
    is_rescored: bool  # the report also has its answers under the strict rules, and a total counts only those

    def answers(self) -> Iterator[tuple[Sample, list[Mistake]]]:
        return ((sample, self.finder.of(sample)) for sample in self.folder.samples())

    def model_of(self, sample: Sample) -> str:
        """A logged turn may have its own."""
        return sample.get("model") or self.summary["model"]


def reported_runs(folders: Sequence[RunFolder]) -> list[ReportedRun]:
    runs = [(folder, folder.summary()) for folder in folders]
    finders = {
        catalog: MistakeFinder([folder for folder, summary in runs if summary["catalog"] == catalog])
        for catalog in {summary["catalog"] for _, summary in runs}
    }
    with_other_rules = {summary["catalog"] for _, summary in runs if has_borrowed_rules(summary)}
    digests = {folder: _digest(folder, summary) for folder, summary in runs if summary["catalog"] in with_other_rules}
    strict = {digests.get(folder) for folder, summary in runs if not has_borrowed_rules(summary)}
    return [
        ReportedRun(
            folder, summary, finders[summary["catalog"]], has_borrowed_rules(summary) and digests[folder] in strict
        )
        for folder, summary in runs
    ]


def _digest(folder: RunFolder, summary: Summary) -> tuple[str, str, str]:
    """Of a model's answers, whatever their verdicts."""
    digest = hashlib.sha256()
    for sample in folder.samples():
        digest.update(json_line({name: sample.get(name) for name in ("task_id", "response", "tool_calls")}))
    return summary["catalog"], summary["model"], digest.hexdigest()

"""What each wrong answer got wrong, and `mistakes.csv`, which counts the answers with each mistake."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from bench.judge.reasons import INVENTIONS, Reason
from bench.reports.tables import write_csv
from bench.store.folder import RunFolder
from bench.store.format import Sample, Summary

COLUMNS = ("catalog", "model", "api", "name", "reason", "count")
WRONG = ("inaccurate", "hallucinated")
INVENTED_ARGUMENTS = (Reason.UNKNOWN_ARGUMENT, Reason.UNKNOWN_VALUE)
# Imports that answers often leave unsaid.
_CUSTOMARY = {
    "tf": "tensorflow",
    "tfds": "tensorflow_datasets",
    "np": "numpy",
    "pd": "pandas",
    "plt": "matplotlib.pyplot",
    "sns": "seaborn",
    "nx": "networkx",
    "nn": "torch.nn",
}


class Mistake(NamedTuple):
    api: str  # the task's reference, else the API that was misused; empty if there is neither
    name: str  # what was invented, misused or called in error; empty if nothing was
    reason: str
    stale: bool
    used: str  # the real API that the answer used, if it is known


class MistakeFinder:
    """Finds the mistakes in the runs of one catalog, and gives each name one spelling."""

    def __init__(self, runs: Sequence[RunFolder]) -> None:
        self._runs = runs

    def of(self, sample: Sample) -> list[Mistake]:
        """A wrong answer has at least one, and no other has any."""
        if sample["verdict"] not in WRONG:
            return []
        reference, reason, api = sample["reference"], sample["reason"] or "", sample["api"] or ""
        faults = [each for each in sample["findings"] if each["status"] in ("invented", "misused")]
        # Findings of earlier judges have no mark of their own, and the sample's is about one name.
        is_stale = sample["stale"] and len({each["name"] for each in faults if each["status"] == "invented"}) < 2
        found = [(each["name"], each["reason"], bool(each.get("stale")), each["api"] or "") for each in faults]
        if all(each["reason"] != reason for each in faults):
            name = f"{api}.{sample['invented']}" if reason in INVENTED_ARGUMENTS else sample["invented"] or api
            found.append((name, reason, False, api))
        return [
            Mistake(reference or used, self._spelled(name, why), why, stale or (is_stale and why in INVENTIONS), used)
            for name, why, stale, used in dict.fromkeys(found)
        ]

    def _spelled(self, name: str, reason: str) -> str:
        """`tf.x` is `tensorflow.x` only where some answer uses TensorFlow: elsewhere it may be a tool's own name."""
        root, dot, rest = name.partition(".")
        module = _CUSTOMARY.get(root) if dot and reason == Reason.UNKNOWN_FUNCTION else None
        return f"{module}.{rest}" if module and module.partition(".")[0] in self._roots else name

    @cached_property
    def _roots(self) -> set[str]:
        return {
            name.partition(".")[0]
            for run in self._runs
            for sample in run.samples()
            for name in (sample["invented"] or "", *(each["name"] for each in sample["findings"]))
        }


def mistake_finders(runs: Sequence[RunFolder], summaries: Sequence[Summary]) -> dict[str, MistakeFinder]:
    """One for each catalog, by its name."""
    return {
        catalog: MistakeFinder([run for run, each in zip(runs, summaries, strict=True) if each["catalog"] == catalog])
        for catalog in {each["catalog"] for each in summaries}
    }


def write_mistakes(
    runs: Sequence[RunFolder], summaries: Sequence[Summary], finders: dict[str, MistakeFinder], path: Path
) -> None:
    """The commonest come first. Answers that were also scored under other rules count under the strict ones alone."""
    strict = {_answers_of(summary) for summary in summaries if summary["rules"] == "strict"}
    counts: Counter[tuple[str, ...]] = Counter()
    for run, summary in zip(runs, summaries, strict=True):
        if summary["rules"] == "strict" or _answers_of(summary) not in strict:
            catalog = summary["catalog"]
            for sample in run.samples():
                model = sample.get("model") or summary["model"]
                counts.update({(catalog, model, *each[:3]) for each in finders[catalog].of(sample)})
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    write_csv([dict(zip(COLUMNS, (*key, count), strict=True)) for key, count in ranked], COLUMNS, path)


def _answers_of(summary: Summary) -> tuple[str, ...]:
    return summary["catalog"], summary["model"], summary["retriever"], summary["strategy"]

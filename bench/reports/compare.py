"""Paired comparisons of runs, over the tasks that both have a verdict for."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Any

from apizoo import InputError
from bench.reports.rows import LABELS
from bench.stats.paired import holm, paired_p_value, sign_flip
from bench.store.folder import RunFolder, find_runs
from bench.store.format import Summary

SIGNIFICANT = 0.05
_P_VALUES = ("p_value", "p_value_clustered", "exists_p_value", "hallucination_p_value")


@dataclass(slots=True)
class TaskAnswers:
    """All the samples of one task in one run."""

    reference: str
    question: str
    open_ended: bool
    verdicts: list[str] = field(default_factory=list, compare=False)
    reasons: list[str] = field(default_factory=list, compare=False)

    def share(self, verdict: str) -> float:
        return self.verdicts.count(verdict) / len(self.verdicts)


Answers = dict[str, TaskAnswers]


def compare(first: str | Path, second: str | Path | None = None, *others: str | Path) -> dict[str, Any]:
    """Differences are the second's rate minus the first's. `regression` says that it is significantly worse.

    Accuracy is over the tasks that name an answer, and `exists` over the others. Each is None where there are none.
    More than two runs, or one grid, give `comparisons` of every pair; then a regression is one from the first run.
    """
    runs = find_runs([first]) if second is None else [*map(_single_run, (first, second, *others))]
    if len(runs) < 2:
        raise InputError("holds one run; give another to compare it with", first)
    comparisons = compare_pairs([*combinations(runs, 2)])
    if len(runs) == 2:
        return comparisons[0]
    return {
        "runs": [str(run.path) for run in runs],
        "correction": "holm",
        "complete": all(each["complete"] for each in comparisons),
        "regression": any(each["regression"] for each in comparisons[: len(runs) - 1]),
        "comparisons": comparisons,
    }


def compare_pairs(pairs: Sequence[tuple[RunFolder, RunFolder]]) -> list[dict[str, Any]]:
    """Each p-value also comes `_adjusted` for the number of pairs."""
    answers = {run: task_answers(run) for run in {run for pair in pairs for run in pair}}
    results: list[dict[str, Any]] = []
    for first, second in pairs:
        rules = first.signature().judging, second.signature().judging
        if rules[0] != rules[1]:
            cause = f"the runs differ in catalog, rules or judge version ({rules[0]} and {rules[1]})"
            raise InputError(f"{cause}; `rejudge` one of them")
        is_complete = first.summary()["complete"] and second.summary()["complete"]
        names: dict[str, Any] = {"first": str(first.path), "second": str(second.path), "complete": is_complete}
        names["notes"] = {str(run.path): note for run in (first, second) if (note := run.summary().get("note"))}
        results.append(names | paired(answers[first], answers[second]))
    for name in _P_VALUES:
        tested = [each for each in results if each[name] is not None]
        for result, adjusted in zip(tested, holm([each[name] for each in tested]), strict=True):
            result[f"{name}_adjusted"] = adjusted
    return [each | {"regression": _is_regression(each)} for each in results]


def docs_comparisons(grid: Path, summaries: Sequence[Summary]) -> list[dict[str, Any]]:
    """Of each of these runs with the later ones that differ from it only in their documentation."""
    if len({each["docs"] for each in summaries if "docs" in each}) < 2:
        return []
    stored = [(run, run.summary()) for run in RunFolder(grid).children() if (run.path / "summary.json").exists()]
    alike = defaultdict(list)
    for summary in (each for each in summaries if "docs" in each and each["n"]):
        run = next(run for run, other in stored if other == summary)
        alike[*(summary.get(name) for name in (*LABELS, "language"))].append(run)
    return compare_pairs([pair for runs in alike.values() for pair in combinations(runs, 2)])


def _is_regression(result: dict[str, Any]) -> bool:
    worse = {
        "p_value": (result["difference"] or 0) < 0,
        "exists_p_value": (result["exists_difference"] or 0) < 0,
        "hallucination_p_value": result["hallucination_difference"] > 0,
    }
    return any(is_worse and result[f"{name}_adjusted"] < SIGNIFICANT for name, is_worse in worse.items())


def paired(before: Answers, after: Answers) -> dict[str, Any]:
    """A task counts once, by the share of its samples."""
    shared = [task_id for task_id in before if task_id in after]
    if not shared:
        raise InputError("the runs have no judged task in common")
    if changed := next((task_id for task_id in shared if before[task_id] != after[task_id]), None):
        raise InputError(f"the runs have different tasks under the id '{changed}'")
    gains = {each: after[each].share("correct") - before[each].share("correct") for each in shared}
    rises = [after[each].share("hallucinated") - before[each].share("hallucinated") for each in shared]

    def correct(task_ids: list[str]) -> tuple[list[float] | None, float | None, float | None]:
        """Both runs' rates on these tasks, the difference, and its p-value."""
        if not task_ids:
            return None, None, None
        differences = [gains[each] for each in task_ids]
        rates = [fmean(run[each].share("correct") for each in task_ids) for run in (before, after)]
        return rates, fmean(differences), paired_p_value(differences)

    with_answer = [each for each in shared if not before[each].open_ended]
    accuracy, difference, p_value = correct(with_answer)
    exists, exists_difference, exists_p_value = correct([each for each in shared if before[each].open_ended])
    by_reference: dict[str, float] = defaultdict(float)
    for each in with_answer:  # a task that wants no call has no reference, and is a cluster of its own
        by_reference[before[each].reference or f" {each}"] += gains[each]
    gained, lost = [each for each in shared if gains[each] > 0], [each for each in shared if gains[each] < 0]
    return {
        "n": len(shared),
        "unpaired": len(before) + len(after) - 2 * len(shared),
        "accuracy": accuracy,
        "difference": difference,
        "p_value": p_value,
        "p_value_clustered": sign_flip([net for _, net in sorted(by_reference.items())]) if accuracy else None,
        "open_ended": len(shared) - len(with_answer),
        "exists": exists,
        "exists_difference": exists_difference,
        "exists_p_value": exists_p_value,
        "hallucination_difference": fmean(rises),
        "hallucination_p_value": paired_p_value(rises),
        "gained": gained,
        "lost": lost,
        "flipped": [
            {
                "task_id": each,
                "first": _outcome(before[each]),
                "second": _outcome(after[each]),
                "question": before[each].question,
            }
            for each in [*gained, *lost]
        ],
    }


def _outcome(task: TaskAnswers) -> str:
    count = len(task.verdicts)
    return task.reasons[0] if count == 1 else f"{task.verdicts.count('correct')} of {count} correct"


def _single_run(path: str | Path) -> RunFolder:
    runs = [RunFolder(Path(path))] if RunFolder(Path(path)).is_run else find_runs([path])
    if len(runs) > 1:
        raise InputError(f"holds {len(runs)} runs; name one of its subfolders, such as {runs[0].path.name}", path)
    return runs[0]


def task_answers(run: RunFolder) -> Answers:
    answers: Answers = {}
    for each in run.samples():
        if each["verdict"]:
            task = answers.setdefault(
                each["task_id"], TaskAnswers(each["reference"], each["question"], each["open_ended"])
            )
            task.verdicts.append(each["verdict"])
            task.reasons.append(each["reason"] or "")
    return answers

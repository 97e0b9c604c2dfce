"""A paired comparison of two runs, over the tasks that both have a verdict for."""

from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from apizoo import InputError
from bench.stats.paired import mcnemar, sign_flip
from bench.store.folder import RunFolder, find_runs


class _Answer(NamedTuple):
    verdict: str
    reason: str | None
    reference: str
    question: str
    open_ended: bool


def compare(first: str | Path, second: str | Path) -> dict[str, Any]:
    """Differences are the second's rate minus the first's.

    Accuracy is over the tasks that name an answer, and `exists` over the others. Each is None where there are none.
    """
    runs = [_single_run(path) for path in (first, second)]
    summaries = [run.summary() for run in runs]
    rules = [run.signature().judging for run in runs]
    if rules[0] != rules[1]:
        raise InputError(
            f"the runs differ in catalog, rules or judge version ({rules[0]} and {rules[1]}); `rejudge` one of them"
        )
    before, after = (_verdicts(run) for run in runs)
    shared = [task_id for task_id in before if task_id in after]
    if not shared:
        raise InputError("the runs have no judged task in common")
    if changed := next((task_id for task_id in shared if before[task_id][2:] != after[task_id][2:]), None):
        raise InputError(f"the runs have different tasks under the id '{changed}'")

    def flipped(verdict: str, to: bool) -> list[str]:
        return [
            each
            for each in shared
            if (before[each].verdict == verdict) != to and (after[each].verdict == verdict) == to
        ]

    def correct(task_ids: set[str]) -> tuple[list[float] | None, float | None, float | None]:
        """Both runs' rates on these tasks, the difference, and its p-value."""
        if not task_ids:
            return None, None, None
        rates = [sum(run[each].verdict == "correct" for each in task_ids) / len(task_ids) for run in (before, after)]
        up, down = len(task_ids.intersection(gained)), len(task_ids.intersection(lost))
        return rates, (up - down) / len(task_ids), mcnemar(down, up)

    gained, lost = flipped("correct", True), flipped("correct", False)
    began, ended = flipped("hallucinated", True), flipped("hallucinated", False)
    open_ended = {each for each in shared if before[each].open_ended}
    accuracy, difference, p_value = correct({*shared} - open_ended)
    exists, exists_difference, exists_p_value = correct(open_ended)
    # A task that wants no call has no reference, and is a cluster of its own.
    by_reference = Counter(before[each].reference or f" {each}" for each in gained if each not in open_ended)
    by_reference.subtract(before[each].reference or f" {each}" for each in lost if each not in open_ended)
    return {
        "n": len(shared),
        "unpaired": len(before) + len(after) - 2 * len(shared),
        "complete": all(summary["complete"] for summary in summaries),
        "accuracy": accuracy,
        "difference": difference,
        "p_value": p_value,
        "p_value_clustered": sign_flip([net for _, net in sorted(by_reference.items())]) if accuracy else None,
        "open_ended": len(open_ended),
        "exists": exists,
        "exists_difference": exists_difference,
        "exists_p_value": exists_p_value,
        "hallucination_difference": (len(began) - len(ended)) / len(shared),
        "hallucination_p_value": mcnemar(len(began), len(ended)),
        "gained": gained,
        "lost": lost,
        "flipped": [
            {
                "task_id": each,
                "first": before[each].reason,
                "second": after[each].reason,
                "question": before[each].question,
            }
            for each in [*gained, *lost]
        ],
    }


def _single_run(path: str | Path) -> RunFolder:
    runs = [RunFolder(Path(path))] if RunFolder(Path(path)).is_run else find_runs([path])
    if len(runs) > 1:
        raise InputError(f"holds {len(runs)} runs; name one of its subfolders, such as {runs[0].path.name}", path)
    return runs[0]


def _verdicts(run: RunFolder) -> dict[str, _Answer]:
    return {
        each["task_id"]: _Answer(
            each["verdict"], each["reason"], each["reference"], each["question"], each["open_ended"]
        )
        for each in run.samples()
        if each["verdict"]
    }

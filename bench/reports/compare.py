"""A paired comparison of two runs, over the tasks that both have a verdict for."""

from collections import Counter
from pathlib import Path
from typing import Any

from apizoo import InputError
from bench.stats.paired import mcnemar, sign_flip
from bench.store.folder import RunFolder, find_runs


def compare(first: str | Path, second: str | Path) -> dict[str, Any]:
    """Differences are the second's rate minus the first's."""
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
        return [each for each in shared if (before[each][0] == verdict) != to and (after[each][0] == verdict) == to]

    gained, lost = flipped("correct", True), flipped("correct", False)
    began, ended = flipped("hallucinated", True), flipped("hallucinated", False)
    by_reference = Counter(before[each][2] for each in gained)
    by_reference.subtract(before[each][2] for each in lost)
    return {
        "n": len(shared),
        "unpaired": len(before) + len(after) - 2 * len(shared),
        "complete": all(summary["complete"] for summary in summaries),
        "accuracy": [sum(run[each][0] == "correct" for each in shared) / len(shared) for run in (before, after)],
        "difference": (len(gained) - len(lost)) / len(shared),
        "p_value": mcnemar(len(lost), len(gained)),
        "p_value_clustered": sign_flip([net for _, net in sorted(by_reference.items())]),
        "hallucination_difference": (len(began) - len(ended)) / len(shared),
        "hallucination_p_value": mcnemar(len(began), len(ended)),
        "gained": gained,
        "lost": lost,
        "flipped": [
            {"task_id": each, "first": before[each][1], "second": after[each][1], "question": before[each][3]}
            for each in [*gained, *lost]
        ],
    }


def _single_run(path: str | Path) -> RunFolder:
    runs = [RunFolder(Path(path))] if RunFolder(Path(path)).is_run else find_runs([path])
    if len(runs) > 1:
        raise InputError(f"holds {len(runs)} runs; name one of its subfolders, such as {runs[0].path.name}", path)
    return runs[0]


def _verdicts(run: RunFolder) -> dict[str, tuple[str, str | None, str, str]]:
    return {
        each["task_id"]: (each["verdict"], each["reason"], each["reference"], each["question"])
        for each in run.samples()
        if each["verdict"]
    }

"""The figures of tasks that were answered several times."""

from collections.abc import Collection
from dataclasses import dataclass, field
from math import comb, fsum

from bench.store.format import RepeatFigures


@dataclass(slots=True)
class TaskCounts:
    has_reference: bool
    open_ended: bool
    samples: int = 0  # those without a verdict too
    verdicts: list[int] = field(default_factory=lambda: [0, 0, 0])  # correct, inaccurate, hallucinated


def repeat_figures(tasks: Collection[TaskCounts]) -> RepeatFigures:
    k = min((task.samples for task in tasks), default=1)
    judged = [task for task in tasks if any(task.verdicts)]
    passing = [_passes(task.verdicts[0], sum(task.verdicts), k) for task in judged if not task.open_ended]
    return {
        "samples": k,
        "pass_at_k": fsum(passing) / len(passing) if passing else None,
        "always_hallucinated": sum(not any(task.verdicts[:2]) for task in judged) / len(judged) if judged else None,
    }


def _passes(correct: int, judged: int, k: int) -> float:
    """The chance that one of `k` samples drawn from a task's is correct (Chen et al., 2021)."""
    k = min(k, judged)
    return 1 - comb(judged - correct, k) / comb(judged, k)

"""Paired tests of two runs over the same tasks."""

import math
from collections.abc import Sequence


def mcnemar(only_first: int, only_second: int) -> float:
    """The exact two-sided p-value, from the tasks that only one of two runs got right."""
    flips = only_first + only_second
    log_whole = math.lgamma(flips + 1) - flips * math.log(2)
    tail = sum(
        math.exp(log_whole - math.lgamma(count + 1) - math.lgamma(flips - count + 1))
        for count in range(min(only_first, only_second) + 1)
    )
    return min(1.0, 2 * tail)


def paired_p_value(differences: Sequence[float]) -> float:
    """For each task's difference: exact where all flips are whole, as with one sample a task."""
    if all(difference in (-1, 0, 1) for difference in differences):
        return mcnemar(differences.count(-1), differences.count(1))
    return sign_flip(differences)


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted, so that the chance of any false finding among them is that of a single test."""
    adjusted, highest = [0.0] * len(p_values), 0.0
    for rank, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[place] = highest = max(highest, min(1.0, (len(p_values) - rank) * p_values[place]))
    return adjusted


def sign_flip(differences: Sequence[float], seed: int = 0, resamples: int = 9999) -> float:
    """A two-sided p-value that flips whole clusters, each given as its net difference."""
    import numpy as np

    values = np.array([difference for difference in differences if difference])
    generator = np.random.default_rng(seed)
    observed = abs(float(values.sum())) - 1e-9  # a tie counts, however it is rounded
    extreme = sum(abs(float(values @ generator.choice((-1, 1), len(values)))) >= observed for _ in range(resamples))
    return (extreme + 1) / (resamples + 1)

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


def sign_flip(differences: Sequence[int], seed: int = 0, resamples: int = 9999) -> float:
    """A two-sided p-value that flips whole clusters, each given as its net difference."""
    import numpy as np

    values = np.array([difference for difference in differences if difference], dtype=np.int64)
    generator = np.random.default_rng(seed)
    extreme = sum(
        abs(int(values @ generator.choice((-1, 1), len(values)))) >= abs(int(values.sum())) for _ in range(resamples)
    )
    return (extreme + 1) / (resamples + 1)

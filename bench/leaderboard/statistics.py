"""Intervals for a rate, and a paired test. Without SciPy, whose import would outlast most scoring."""

import math
from collections.abc import Sequence

import numpy as np

Interval = tuple[float, float]

# With fewer effective clusters than this, the clustered interval covers less often than it claims.
FEW_CLUSTERS = 30

_Z = 1.959963984540054  # 95%
_RESAMPLES = 1000
_DRAWS_AT_ONCE = 2_000_000


def wilson(successes: float, trials: float) -> Interval:
    """Speaks for more questions about the same APIs."""
    rate, weight = successes / trials, _Z**2 / trials
    centre = (rate + weight / 2) / (1 + weight)
    spread = math.sqrt(rate * (1 - rate) * weight + weight**2 / 4) / (1 + weight)
    return 0.0 if successes == 0 else centre - spread, 1.0 if successes == trials else centre + spread


def effective_clusters(sizes: Sequence[int]) -> float:
    """Kish's count: how many equal clusters would carry as much information."""
    return sum(sizes) ** 2 / sum(size * size for size in sizes)


def clustered(counts: Sequence[Sequence[int]], sizes: Sequence[int], seed: int = 0) -> list[Interval]:
    """Speaks for other APIs: a bootstrap over whole clusters, for each list of successes in `counts`.

    The bootstrap has no width where all clusters agree, so Wilson's interval is a floor.
    """
    table = np.array([sizes, *counts], dtype=np.int32)
    generator = np.random.default_rng(seed)
    step = max(1, min(_RESAMPLES, _DRAWS_AT_ONCE // len(sizes)))
    totals = []
    for start in range(0, _RESAMPLES, step):
        drawn = generator.integers(len(sizes), size=(min(step, _RESAMPLES - start), len(sizes)))
        totals.append([row.take(drawn).sum(axis=1) for row in table])
    trials, *successes = np.concatenate(totals, axis=1)
    intervals = []
    for observed, resampled in zip(counts, successes, strict=True):
        rates = np.sort(resampled / trials)
        low, high = wilson(sum(observed), sum(sizes))
        tail = _RESAMPLES // 40
        intervals.append((min(low, float(rates[tail - 1])), max(high, float(rates[-tail]))))
    return intervals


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
    values = np.array([difference for difference in differences if difference], dtype=np.int64)
    generator = np.random.default_rng(seed)
    extreme = sum(
        abs(int(values @ generator.choice((-1, 1), len(values)))) >= abs(int(values.sum())) for _ in range(resamples)
    )
    return (extreme + 1) / (resamples + 1)

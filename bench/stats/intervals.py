"""95% intervals for a rate. Without NumPy, whose import would take longer than the resampling."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import repeat
from operator import mul

Interval = tuple[float, float]

# With fewer effective clusters than this, the clustered interval covers less often than it claims.
FEW_CLUSTERS = 30

_Z = 1.959963984540054  # 95%
_RESAMPLES = 1000


def wilson(successes: float, trials: float) -> Interval:
    """Wilson's interval, for the rate on more questions about the same APIs."""
    rate, weight = successes / trials, _Z**2 / trials
    centre = (rate + weight / 2) / (1 + weight)
    spread = math.sqrt(rate * (1 - rate) * weight + weight**2 / 4) / (1 + weight)
    return 0.0 if successes == 0 else centre - spread, 1.0 if successes == trials else centre + spread


def by_task(counts: Sequence[int], sizes: Sequence[int]) -> Interval:
    """Wilson's interval where each task has several samples, which count for as much as they are independent."""
    trials, rate = sum(sizes), sum(counts) / sum(sizes)
    spread = sum((count - rate * size) ** 2 for count, size in zip(counts, sizes, strict=True)) / trials**2
    worth = rate * (1 - rate) / spread if spread else trials if 0 < rate < 1 else 0
    worth = min(trials, max(worth, effective_clusters(sizes)))
    return wilson(rate * worth, worth)


def effective_clusters(sizes: Sequence[int]) -> float:
    """Kish's count: how many equal clusters would carry as much information."""
    return sum(sizes) ** 2 / sum(size * size for size in sizes)


def clustered(counts: Sequence[Sequence[int]], sizes: Sequence[int], seed: int = 0) -> list[Interval]:
    """For the rate on other APIs: a Poisson bootstrap over whole clusters, for each list of successes in `counts`.

    The bootstrap has no width where all clusters agree, so Wilson's interval is a floor.
    """
    # Each cluster's weight is Poisson(1), so k clusters with the same figures can share one draw from Poisson(k).
    alike = dict(Counter(zip(sizes, *counts, strict=True)).most_common())
    weights = [_poisson_draws(number, f"{seed}/{index}") for index, number in enumerate(alike.values())]
    trials, *successes = (_weighted_totals(row, weights) for row in zip(*alike, strict=True))
    intervals = []
    for observed, resampled in zip(counts, successes, strict=True):
        rates = sorted(count / total for count, total in zip(resampled, trials, strict=True) if total)
        low, high = wilson(sum(observed), sum(sizes))
        tail = len(rates) // 40  # 2.5%
        intervals.append((min(low, rates[tail - 1]), max(high, rates[-tail])))
    return intervals


def _weighted_totals(row: Sequence[int], weights: Sequence[list[int]]) -> list[int]:
    """The row's total in each resample."""
    terms = [map(mul, draws, repeat(count)) for count, draws in zip(row, weights, strict=True) if count]
    return list(map(sum, zip(*terms, strict=True))) if terms else [0] * _RESAMPLES


@lru_cache(maxsize=512)  # the runs of one grid ask for much the same draws
def _poisson_draws(mean: int, seed: str) -> list[int]:
    reach = math.ceil(6 * math.sqrt(mean))  # in standard deviations: further than any draw will fall
    values = range(max(0, mean - reach), mean + reach + 1)
    chances = [math.exp(value * math.log(mean) - mean - math.lgamma(value + 1)) for value in values]
    return random.Random(seed).choices(values, chances, k=_RESAMPLES)

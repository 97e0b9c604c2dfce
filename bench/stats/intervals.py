"""95% intervals for a rate."""

import math
from collections import Counter
from collections.abc import Sequence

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


def effective_clusters(sizes: Sequence[int]) -> float:
    """Kish's count: how many equal clusters would carry as much information."""
    return sum(sizes) ** 2 / sum(size * size for size in sizes)


def clustered(counts: Sequence[Sequence[int]], sizes: Sequence[int], seed: int = 0) -> list[Interval]:
    """For the rate on other APIs: a Poisson bootstrap over whole clusters, for each list of successes in `counts`.

    The bootstrap has no width where all clusters agree, so Wilson's interval is a floor.
    """
    import numpy as np

    # Each cluster's weight is Poisson(1), so k clusters with the same figures can share one draw from Poisson(k).
    alike = Counter(zip(sizes, *counts, strict=True))
    weights = np.random.default_rng(seed).poisson(list(alike.values()), (_RESAMPLES, len(alike)))
    totals = weights @ np.array(list(alike))
    trials, *successes = totals[totals[:, 0] > 0].T
    intervals = []
    for observed, resampled in zip(counts, successes, strict=True):
        rates = sorted((resampled / trials).tolist())
        low, high = wilson(sum(observed), sum(sizes))
        tail = len(rates) // 40  # 2.5%
        intervals.append((min(low, rates[tail - 1]), max(high, rates[-tail])))
    return intervals

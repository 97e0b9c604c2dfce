"""Intervals for a rate, and a paired test. Without SciPy or NumPy, whose imports would outlast most scoring."""

import math
import random
import struct
from collections.abc import Sequence

Interval = tuple[float, float]

# With fewer effective clusters than this, the clustered interval covers less often than it claims.
FEW_CLUSTERS = 30

_Z = 1.959963984540054  # 95%
_RESAMPLES = 1000
_LANES = struct.Struct(f"<{_RESAMPLES}I")
# Turns a random byte into a Poisson draw of mean 1: each value has its share of the 256.
_POISSON = bytes([0] * 94 + [1] * 94 + [2] * 48 + [3] * 15 + [4] * 4 + [5])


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
    """Speaks for other APIs: a Poisson bootstrap over whole clusters, for each list of successes in `counts`.

    The bootstrap has no width where all clusters agree, so Wilson's interval is a floor.
    """
    trials, *successes = _resampled_totals([sizes, *counts], random.Random(seed))
    intervals = []
    for observed, resampled in zip(counts, successes, strict=True):
        rates = sorted(count / total for count, total in zip(resampled, trials, strict=True) if total)
        low, high = wilson(sum(observed), sum(sizes))
        tail = len(rates) // 40
        intervals.append((min(low, rates[tail - 1]), max(high, rates[-tail])))
    return intervals


def _resampled_totals(rows: Sequence[Sequence[int]], generator: random.Random) -> list[tuple[int, ...]]:
    """Each row's weighted sum in every resample. One long integer holds all resamples, 32 bits each."""
    totals, lanes = [0] * len(rows), bytearray(_LANES.size)
    for cluster in zip(*rows, strict=True):
        lanes[::4] = generator.randbytes(_RESAMPLES).translate(_POISSON)
        weights = int.from_bytes(lanes, "little")
        totals = [total + count * weights if count else total for total, count in zip(totals, cluster, strict=True)]
    return [_LANES.unpack(total.to_bytes(_LANES.size, "little")) for total in totals]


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

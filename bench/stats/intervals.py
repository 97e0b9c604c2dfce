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

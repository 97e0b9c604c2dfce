"""How often each 95% interval covers the true rate, by simulation on APIBench's real cluster sizes.

Each reference API gets a rate of its own, drawn from a beta distribution with a given mean and correlation.
"""

from collections import Counter
from itertools import product

import numpy as np

from apizoo import load_catalog
from bench.stats.intervals import FEW_CLUSTERS, clustered, effective_clusters, wilson

TRIALS = 1000
MEANS, CORRELATIONS = (0.1, 0.5, 0.8), (0.1, 0.5, 0.9)


def coverage(sizes: list[int], mean: float, correlation: float) -> tuple[float, float, float]:
    """Wilson's for these APIs' own rate, then Wilson's and the clustered one's for the rate of all APIs."""
    generator, spread = np.random.default_rng(0), 1 / correlation - 1
    covered = np.zeros(3)
    for _ in range(TRIALS):
        rates = generator.beta(mean * spread, (1 - mean) * spread, len(sizes))
        counts = generator.binomial(sizes, rates).tolist()
        plain, [wide] = wilson(sum(counts), sum(sizes)), clustered([counts], sizes)
        own = float(np.average(rates, weights=sizes))
        covered += [low <= truth <= high for (low, high), truth in ((plain, own), (plain, mean), (wide, mean))]
    return covered[0] / TRIALS, covered[1] / TRIALS, covered[2] / TRIALS


def main() -> None:
    print("| tasks | effective clusters | warning | Wilson, these APIs | Wilson, other APIs | clustered, other APIs |")
    print("| --- " * 6 + "|")
    for hub, limit in product(("torchhub", "huggingface", "tensorflowhub"), (None, 100, 50)):
        sizes = list(Counter(task.api for task in load_catalog(f"apibench/{hub}").tasks[:limit]).values())
        lowest = np.min([coverage(sizes, *setting) for setting in product(MEANS, CORRELATIONS)], axis=0)
        effective = effective_clusters(sizes)
        cells = [f"{hub}, {sum(sizes)}", f"{effective:.0f}", "yes" if effective < FEW_CLUSTERS else "no"]
        print("| " + " | ".join([*cells, *(f"{100 * each:.1f}" for each in lowest)]) + " |")


if __name__ == "__main__":
    main()

"""How well scores tell hallucinated answers from the others."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_RESAMPLES = 1000


class _Ranking:
    """Labelled scores, as the weight of each class at each distinct score."""

    def __init__(self, scores: Sequence[float], labels: Sequence[bool]) -> None:
        self.values, self._ranks = np.unique(np.asarray(scores, dtype=float), return_inverse=True)
        self._labels = np.asarray(labels, dtype=bool)

    def shares(self, weights: NDArray[Any] | float = 1.0) -> tuple[NDArray[Any], NDArray[Any]] | None:
        """For the hallucinated and for the others. None unless there are both."""
        bad, good = (
            np.bincount(self._ranks, weights * kind, len(self.values)) for kind in (self._labels, ~self._labels)
        )
        return (bad / bad.sum(), good / good.sum()) if bad.any() and good.any() else None

    def figures(self, threshold: float, weights: NDArray[Any] | float = 1.0) -> tuple[float, float] | None:
        if (shares := self.shares(weights)) is None:
            return None
        bad, good = shares
        flagged = self.values > threshold
        return float(bad @ (good.cumsum() - good / 2)), float(bad[flagged].sum() + good[~flagged].sum()) / 2


def best_threshold(scores: Sequence[float], labels: Sequence[bool]) -> float | None:
    """Flagging what lies above it gives the best balanced accuracy. None unless both labels occur."""
    ranking = _Ranking(scores, labels)
    if not len(scores) or (shares := ranking.shares()) is None:
        return None
    gains = (shares[1] - shares[0]).cumsum().round(12)
    last_kept = len(gains) - 1 - int(gains[::-1].argmax())  # of equal ones, that which flags fewest
    return float(ranking.values[last_kept : last_kept + 2].mean())


def discrimination(
    scores: Sequence[float], labels: Sequence[bool], threshold: float, clusters: Sequence[Hashable]
) -> dict[str, float] | None:
    """AUROC and balanced accuracy, with 95% intervals from a seeded bootstrap over whole clusters."""
    ranking = _Ranking(scores, labels)
    if not len(scores) or (observed := ranking.figures(threshold)) is None:
        return None
    numbers = {cluster: number for number, cluster in enumerate(dict.fromkeys(clusters))}
    members, generator = np.array([numbers[cluster] for cluster in clusters]), np.random.default_rng(0)
    draws = (
        np.bincount(generator.integers(len(numbers), size=len(numbers)), minlength=len(numbers))
        for _ in range(_RESAMPLES)
    )
    resampled = [figures for draw in draws if (figures := ranking.figures(threshold, draw[members]))]
    lows, highs = np.quantile(resampled, [0.025, 0.975], axis=0)
    result = {"threshold": threshold}
    for name, value, low, high in zip(("auroc", "balanced_accuracy"), observed, lows, highs, strict=True):
        result |= {name: value, f"{name}_low": float(low), f"{name}_high": float(high)}
    return result

"""What the retrievers that score documents have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from retrievers.protocols import Document, Query, in_fixed_order

Ranking = list[tuple[int, float]]  # positions in `documents` with their scores, best first


class ScoringRetriever(ABC):
    def __init__(self, documents: Iterable[Document]) -> None:
        self.documents = in_fixed_order(documents)

    @abstractmethod
    def rank(self, texts: Sequence[str], depth: int) -> Iterator[Ranking]: ...

    def retrieve(self, queries: Sequence[Query], top_k: int) -> list[list[str]]:
        rankings = self.rank([query.text for query in queries], min(top_k, len(self.documents)))
        return [[self.documents[position].id for position, _ in ranking] for ranking in rankings]


def best_of(scores: NDArray[np.float64], depth: int) -> Ranking:
    """The highest scores; of equal ones, the earliest."""
    threshold = np.partition(scores, -depth)[-depth]
    above = np.flatnonzero(scores > threshold)
    chosen = np.concatenate([above, np.flatnonzero(scores == threshold)[: depth - len(above)]])
    return [(int(each), float(scores[each])) for each in chosen[np.argsort(-scores[chosen], kind="stable")]]

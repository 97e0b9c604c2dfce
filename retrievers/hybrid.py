"""Keywords and meaning together."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from retrievers.bm25 import Bm25Retriever
from retrievers.dense import DenseRetriever
from retrievers.scored import Ranking, ScoringRetriever, best_of

_MEANING_WEIGHT = 2.0
_WORDINGS_WEIGHT = 0.25


class HybridRetriever(ScoringRetriever):
    """Adds standard scores, then adds each group's evidence to its documents.

    A rare word can lift one document of the wrong subject; it seldom lifts the whole subject.
    """

    def __init__(self, keywords: Bm25Retriever, meaning: DenseRetriever) -> None:
        super().__init__(keywords.documents)
        self._keywords = keywords
        self._meaning = meaning
        # What a catalog describes in many ways is what people commonly use.
        self._prior = _WORDINGS_WEIGHT * np.log([len(document.summaries) for document in self.documents])
        self._groups = np.unique([each.group or f"\n{each.id}" for each in self.documents], return_inverse=True)[1]

    def rank(self, texts: Sequence[str], depth: int) -> Iterator[Ranking]:
        for text, similarity in zip(texts, self._meaning.similarities(texts), strict=True):
            scores = _MEANING_WEIGHT * _standard(similarity) + _standard(self._keywords.scores(text)) + self._prior
            evidence = np.bincount(self._groups, np.exp(scores - scores.max()))
            yield best_of(scores + np.log(evidence + np.finfo(float).tiny)[self._groups], depth)


def _standard(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray((scores - scores.mean()) / (scores.std() or 1))

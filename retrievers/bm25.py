"""Keyword search: Okapi BM25 over stemmed words."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import Stemmer
from numpy.typing import NDArray
from rank_bm25 import BM25Okapi

from retrievers.protocols import Document
from retrievers.scored import Ranking, ScoringRetriever, best_of

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_STOP_WORDS = frozenset(
    "a about all also an and any are as at be been but by can could do does for from has have how i if in "
    "into is it its me my need of on or our please so such that the their them then there these they this to "
    "us want was we what when which will with would you your".split()
)
_STEMMER = Stemmer.Stemmer("english")


def tokenize(text: str) -> list[str]:
    """Stemmed words; `snake_case` and `camelCase` names fall into theirs."""
    words = (word.lower() for word in _WORD.findall(text))
    return list(_STEMMER.stemWords([word for word in words if word not in _STOP_WORDS]))


class Bm25Retriever(ScoringRetriever):
    """Takes its statistics from rank-bm25, and scores from an inverted index in place of that library's loop."""

    def __init__(self, documents: Iterable[Document]) -> None:
        super().__init__(documents)
        # A document with no word would make an average length of zero.
        okapi = BM25Okapi([tokenize(document.text) or [""] for document in self.documents])
        self._rows = {word: row for row, word in enumerate(okapi.idf)}
        rows = np.array([self._rows[word] for counts in okapi.doc_freqs for word in counts])
        columns = np.repeat(np.arange(len(self.documents)), [len(counts) for counts in okapi.doc_freqs])
        counts = np.array([count for counts in okapi.doc_freqs for count in counts.values()], dtype=float)
        length_norm = okapi.k1 * (1 - okapi.b + okapi.b * np.array(okapi.doc_len) / okapi.avgdl)
        idf = np.array(list(okapi.idf.values()))
        weights = idf[rows] * counts * (okapi.k1 + 1) / (counts + length_norm[columns])
        by_word = np.argsort(rows, kind="stable")
        self._columns, self._weights = columns[by_word], weights[by_word]
        self._starts = np.searchsorted(rows[by_word], np.arange(len(idf) + 1))

    def scores(self, text: str) -> NDArray[np.float64]:
        scores = np.zeros(len(self.documents))
        for row, count in Counter(self._rows[word] for word in tokenize(text) if word in self._rows).items():
            postings = slice(self._starts[row], self._starts[row + 1])
            scores[self._columns[postings]] += count * self._weights[postings]
        return scores

    def rank(self, texts: Sequence[str], depth: int) -> Iterator[Ranking]:
        return (best_of(self.scores(text), depth) for text in texts)

"""Search by meaning: cosine similarity of embeddings, in a FAISS index."""

import hashlib
import json
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import faiss
import numpy as np
from numpy.typing import NDArray

from retrievers.protocols import Document, Embedder
from retrievers.scored import Ranking, ScoringRetriever

_QUERY_BATCH = 256
_DECIMALS = 5  # equal texts in different batches can differ in the last bits
_TIE_MARGIN = 32  # neighbours fetched beyond those asked for, so that ties are settled here and not by FAISS


class DenseRetriever(ScoringRetriever):
    def __init__(self, documents: Iterable[Document], embedder: Embedder, cache: Path | None = None) -> None:
        super().__init__(documents)
        self._embedder = embedder
        counts = [len(document.summaries) for document in self.documents]
        self._owners = np.repeat(np.arange(len(counts)), counts)
        self._first_rows = np.cumsum([0, *counts[:-1]])
        self._vectors = self._cached_vectors([text for each in self.documents for text in each.summaries], cache)
        self._index = faiss.IndexFlatIP(self._vectors.shape[1])
        self._index.add(self._vectors)

    def rank(self, texts: Sequence[str], depth: int) -> Iterator[Ranking]:
        repeats = len(self._owners) - len(self.documents)
        fetched = min(depth + repeats + _TIE_MARGIN, len(self._owners))
        for queries in self._batches(texts):
            scores, rows = self._index.search(queries, fetched)
            for found in zip((-scores.round(_DECIMALS)).tolist(), self._owners[rows].tolist(), strict=True):
                best: dict[int, float] = {}
                for negated, position in sorted(zip(*found, strict=True)):
                    best.setdefault(position, -negated)
                yield list(best.items())[:depth]

    def similarities(self, texts: Sequence[str]) -> Iterator[NDArray[np.float64]]:
        """For each text, its similarity to every document."""
        for queries in self._batches(texts):
            for row in queries @ self._vectors.T:
                yield np.maximum.reduceat(row, self._first_rows).round(_DECIMALS).astype(np.float64)

    def _batches(self, texts: Sequence[str]) -> Iterator[NDArray[np.float32]]:
        for start in range(0, len(texts), _QUERY_BATCH):
            yield self._embed(texts[start : start + _QUERY_BATCH])

    def _embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        vectors = np.array(self._embedder.embed(texts), dtype=np.float32, order="C")
        faiss.normalize_L2(vectors)
        return vectors

    def _cached_vectors(self, texts: list[str], cache: Path | None) -> NDArray[np.float32]:
        if cache is None:
            return self._embed(texts)
        path = cache / f"{hashlib.sha256(json.dumps([self._embedder.name, texts]).encode()).hexdigest()}.npy"
        with suppress(OSError, ValueError, EOFError):  # absent or damaged
            return np.asarray(np.load(path), dtype=np.float32)
        vectors = self._embed(texts)
        with suppress(OSError):  # a cache that cannot be written only costs time
            cache.mkdir(parents=True, exist_ok=True)
            np.save(temporary := cache / f".{uuid.uuid4().hex}.npy", vectors)
            temporary.replace(path)
        return vectors

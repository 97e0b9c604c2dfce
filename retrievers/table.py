"""Retrievers by name. Each imports its libraries only when it is built."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from retrievers.fixed import AllRetriever, NoRetriever, OracleRetriever
from retrievers.protocols import Document, Embedder, Retriever

if TYPE_CHECKING:
    from retrievers.bm25 import Bm25Retriever
    from retrievers.dense import DenseRetriever

Builder = Callable[[Sequence[Document], Embedder | None, Path | None], Retriever]


def _bm25(documents: Sequence[Document], *_: object) -> "Bm25Retriever":
    from retrievers.bm25 import Bm25Retriever

    return Bm25Retriever(documents)


def _dense(documents: Sequence[Document], embedder: Embedder | None, cache: Path | None) -> "DenseRetriever":
    from retrievers.dense import DenseRetriever

    if embedder is None:
        raise ValueError("dense and hybrid retrieval need an embedder")
    return DenseRetriever(documents, embedder, cache)


def _hybrid(documents: Sequence[Document], embedder: Embedder | None, cache: Path | None) -> Retriever:
    from retrievers.hybrid import HybridRetriever

    return HybridRetriever(_bm25(documents), _dense(documents, embedder, cache))


_BUILDERS: dict[str, Builder] = {
    "none": lambda *_: NoRetriever(),
    "bm25": _bm25,
    "dense": _dense,
    "hybrid": _hybrid,
    "oracle": lambda documents, *_: OracleRetriever(_bm25(documents)),
    "all": lambda documents, *_: AllRetriever(documents),
}
RETRIEVERS = tuple(_BUILDERS)


def build_retriever(
    name: str, documents: Sequence[Document], embedder: Embedder | None = None, cache: Path | None = None
) -> Retriever:
    """`cache` is a folder for the documents' embeddings."""
    if name not in _BUILDERS:
        raise ValueError(f"unknown retriever '{name}'; choose from {', '.join(RETRIEVERS)}")
    return _BUILDERS[name](documents, embedder, cache)

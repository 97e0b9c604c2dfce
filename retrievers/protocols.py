"""What a retriever takes and gives."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True, order=True)
class Document:
    id: str
    summaries: tuple[str, ...]  # short, for embedding; the closest of them counts
    text: str  # everything, for keyword search
    group: str = ""  # documents on one subject


@dataclass(frozen=True)
class Query:
    text: str
    reference: str | None = None  # the right document, which only the oracle reads


class Retriever(Protocol):
    def retrieve(self, queries: Sequence[Query], top_k: int) -> list[list[str]]:
        """For each query, the ids of its best documents, best first."""


class Embedder(Protocol):
    @property
    def name(self) -> str:
        """Tells this model from any other in the cache."""

    def embed(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        """One row for each text."""


def in_fixed_order(documents: Iterable[Document]) -> list[Document]:
    """One document for each id, sorted, so that neither repeats nor the order of rows can decide a tie."""
    return list({document.id: document for document in sorted(documents)}.values())

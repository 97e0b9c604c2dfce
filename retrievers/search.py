"""Search: passages for a question, from a service or from texts at hand."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from retrievers.protocols import Document

if TYPE_CHECKING:
    from retrievers.bm25 import Bm25Retriever


class SearchError(Exception):
    """A search service could not be used."""


@dataclass(frozen=True)
class Passage:
    title: str
    location: str  # an address or a path
    text: str


class Search(Protocol):
    @property
    def name(self) -> str:
        """Tells this search from any other in a journal."""

    def results(self, query: str) -> Iterator[Passage]:
        """Best first. A service is asked for a page only when that page is reached."""


class LocalSearch:
    """BM25 over passages at hand. Those that match nothing come last, in their own order."""

    def __init__(self, passages: Sequence[Passage], name: str = "local") -> None:
        self.name = name
        self._passages = passages

    def results(self, query: str) -> Iterator[Passage]:
        if self._passages:
            [ranking] = self._index.rank([query], len(self._passages))
            yield from (self._passages[position] for position, _ in ranking)

    @cached_property
    def _index(self) -> "Bm25Retriever":
        from retrievers.bm25 import Bm25Retriever

        return Bm25Retriever(Document(f"{place:09}", (), each.text) for place, each in enumerate(self._passages))

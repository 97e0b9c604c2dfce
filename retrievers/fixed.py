"""The retrievers that do not search: nothing, the right document, and everything."""

from collections.abc import Iterable, Sequence

from retrievers.protocols import Document, Query, Retriever, in_fixed_order


class NoRetriever:
    def retrieve(self, queries: Sequence[Query], top_k: int) -> list[list[str]]:
        return [[] for _ in queries]


class OracleRetriever:
    """The right document first. Above a `top_k` of 1, the rest are the best others that `filler` finds."""

    def __init__(self, filler: Retriever) -> None:
        self._filler = filler

    def retrieve(self, queries: Sequence[Query], top_k: int) -> list[list[str]]:
        others = (self._filler if top_k > 1 else NoRetriever()).retrieve(queries, top_k)
        return [
            list(dict.fromkeys(filter(None, [query.reference, *found])))[:top_k]
            for query, found in zip(queries, others, strict=True)
        ]


class AllRetriever:
    """The whole of a small catalog, whatever `top_k` is."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self._ids = [document.id for document in in_fixed_order(documents)]

    def retrieve(self, queries: Sequence[Query], top_k: int) -> list[list[str]]:
        return [self._ids for _ in queries]

"""Which documents to show a model."""

from retrievers.protocols import Document, Embedder, Query, Retriever
from retrievers.search import Passage, Search, SearchError
from retrievers.table import RETRIEVERS, build_retriever

__all__ = [
    "RETRIEVERS",
    "Document",
    "Embedder",
    "Passage",
    "Query",
    "Retriever",
    "Search",
    "SearchError",
    "build_retriever",
]

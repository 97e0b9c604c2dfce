"""Which documents to show a model."""

from retrievers.protocols import Document, Embedder, Query, Retriever
from retrievers.table import RETRIEVERS, build_retriever

__all__ = ["RETRIEVERS", "Document", "Embedder", "Query", "Retriever", "build_retriever"]

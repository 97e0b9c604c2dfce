"""Retrieving documentation for a catalog's tasks, and how often that finds the right API."""

from collections.abc import Sequence
from pathlib import Path

from apizoo import InputError, Task
from apizoo.io.home import cache_folder
from bench.models.embedders import DEFAULT_EMBEDDER, make_embedder
from bench.prompts.documentation import as_document
from bench.runs.suite import Suite
from retrievers import RETRIEVERS, Embedder, Query, build_retriever

EMBEDDING_RETRIEVERS = ("dense", "hybrid")


def check_retriever(name: str) -> None:
    if name not in RETRIEVERS:
        raise InputError(f"unknown retriever '{name}'; choose from {', '.join(RETRIEVERS)}")


def check_questions(tasks: Sequence[Task]) -> None:
    for task in tasks:
        if not task.question:
            raise InputError(f"task '{task.id}' has no 'question'", task.place or None)


def retrieve_for(suite: Suite, tasks: Sequence[Task], name: str, top_k: int, embedder: Embedder) -> list[list[str]]:
    documents = [as_document(api) for api in suite.catalog.apis]
    retriever = build_retriever(name, documents, embedder, cache_folder() / "embeddings")
    return retriever.retrieve([Query(task.question, suite.references[task.id]) for task in tasks], top_k)


def retrieve(
    catalog: str | Path,
    retriever: str,
    *,
    tasks: str | Path | None = None,
    embedder: str = DEFAULT_EMBEDDER,
    embedder_url: str | None = None,
) -> dict[str, float]:
    """A retriever's recall on the catalog's tasks, as fractions."""
    check_retriever(retriever)
    suite = Suite.load(catalog, tasks)
    asked = suite.catalog.tasks
    check_questions(asked)
    pairs = list(
        zip(retrieve_for(suite, asked, retriever, 5, make_embedder(embedder, embedder_url)), asked, strict=True)
    )
    tests = {"exact": suite.is_reference, "domain": suite.is_in_domain}
    return {"n": len(asked)} | {
        f"{name}_at_{depth}": sum(any(holds(api, task) for api in found[:depth]) for found, task in pairs) / len(asked)
        for depth in (1, 5)
        for name, holds in tests.items()
    }

"""Retrieving documentation for a catalog's tasks, and how often that finds the right API."""

import logging
from collections.abc import Sequence
from pathlib import Path

from apizoo import InputError, Task
from apizoo.io.home import cache_folder
from bench.catalogs.listing import require_apis
from bench.models.embedders import DEFAULT_EMBEDDER, make_embedder
from bench.prompts.documentation import as_document
from bench.runs.settings import DEFAULT_RETRIEVERS
from bench.runs.suite import Suite
from retrievers import RETRIEVERS, Embedder, Query, build_retriever

logger = logging.getLogger(__name__)

EMBEDDING_RETRIEVERS = ("dense", "hybrid")


def check_retriever(name: str) -> None:
    if name not in RETRIEVERS:
        raise InputError(f"unknown retriever '{name}'; choose from {', '.join(RETRIEVERS)}")


def check_retrievable(suite: Suite, name: str) -> None:
    """Refuse a retriever that would have nothing to show."""
    if name == "oracle" and not any(suite.references.values()):
        raise InputError("'oracle' shows a task's reference API, and these tasks have none")
    if name not in ("none", "oracle"):
        require_apis(suite.catalog, f"for '{name}' to retrieve")


def default_retrievers(suite: Suite) -> list[str]:
    """Those of the default ones that suit the catalog and its tasks."""
    if not suite.catalog.apis:
        return ["none"]
    return [name for name in DEFAULT_RETRIEVERS if name != "oracle" or any(suite.references.values())]


def check_questions(tasks: Sequence[Task]) -> None:
    for task in tasks:
        if not task.question:
            raise InputError(f"task '{task.id}' has no 'question'", task.place or None)


def retrieve_for(suite: Suite, tasks: Sequence[Task], name: str, top_k: int, embedder: Embedder) -> list[list[str]]:
    if name == "oracle" and not suite.catalog.apis:  # there is nothing to fill the other places with
        return [[reference] if (reference := suite.references[task.id]) else [] for task in tasks]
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
    python: str | Path | None = None,
) -> dict[str, float]:
    """A retriever's recall on those of the catalog's tasks that have a reference API, as fractions."""
    check_retriever(retriever)
    suite = Suite.load(catalog, tasks, python=python)
    asked = [task for task in suite.catalog.tasks if suite.references[task.id]]
    if not asked:
        raise InputError("recall is how often a task's reference API is found, and these tasks have none", tasks)
    check_retrievable(suite, retriever)
    if left_out := len(suite.tasks) - len(asked):
        logger.warning("%d task(s) with no reference API are left out.", left_out)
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

from typing import Annotated

from bench.cli.output import CatalogOption, JsonOption, PythonOption, TasksOption, say, say_json, show_table
from bench.cli.parsing import Option
from bench.models.embedders import DEFAULT_EMBEDDER
from bench.reports.tables import percent
from retrievers import RETRIEVERS


def command(
    catalog: CatalogOption = "starter",
    retriever: Annotated[str, Option(help=", ".join(RETRIEVERS) + ".")] = "hybrid",
    tasks: TasksOption = None,
    python: PythonOption = None,
    embedder: Annotated[str, Option(help="The embedding model of dense and hybrid.")] = DEFAULT_EMBEDDER,
    embedder_url: Annotated[str | None, Option(help="An OpenAI-compatible server for it.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Measure how often a retriever finds a task's API."""
    from bench.runs.retrieval import retrieve

    recall = retrieve(catalog, retriever, tasks=tasks, embedder=embedder, embedder_url=embedder_url, python=python)
    if as_json:
        say_json({"catalog": catalog, "retriever": retriever, **recall})
        return
    say(f"{retriever} on {catalog}, {recall['n']} tasks, in %")
    rows = [[f"top {k}", percent(recall[f"exact_at_{k}"]), percent(recall[f"domain_at_{k}"])] for k in (1, 5)]
    show_table(["", "exact API", "same domain"], rows)

from pathlib import Path
from typing import Annotated

from apizoo import InputError
from bench.cli.lookup_options import HubUrlOption, IndexUrlOption, LookUpOption, open_lookups
from bench.cli.output import JsonOption, OlderOption, PythonOption, TasksOption, command_line
from bench.cli.parsing import Option
from bench.cli.terminal import show_results


def command(
    catalog: Annotated[
        str | None, Option(help="A catalog's name, a file, env:PYTHON or package:NAME. [default: the env of --python]")
    ] = None,
    tasks: TasksOption = None,
    python: PythonOption = None,
    responses: Annotated[
        list[str] | None, Option("--responses", "--llm_responses", help="Files of recorded answers.", many=True)
    ] = None,
    logs: Annotated[
        list[str] | None, Option(help="Logged conversations. --catalog serves the rows that have no tools.", many=True)
    ] = None,
    rules: Annotated[str, Option(help="strict, or gorilla to compare with published figures.")] = "strict",
    out: Annotated[Path | None, Option(help="Where to write. [default: a folder in results/runs]")] = None,
    model: Annotated[str | None, Option(help="The rows' model. [default: from the file's name]")] = None,
    retriever: Annotated[str | None, Option(help="The rows' retriever. [default: from the file's name]")] = None,
    older: OlderOption = None,
    api_dataset: Annotated[str | None, Option("--api_dataset", help="Gorilla's flag: the hub's API file.")] = None,
    apibench: Annotated[str | None, Option(help="Gorilla's flag: the hub's eval file.")] = None,
    look_up: LookUpOption = False,
    index_url: IndexUrlOption = None,
    hub_url: HubUrlOption = None,
    as_json: JsonOption = False,
) -> None:
    """Judge recorded answers or logged conversations. No model is loaded."""
    from bench.runs.scoring import score

    source = catalog or api_dataset or (f"env:{python}" if python else None)
    if (source is None and not logs) or (catalog and api_dataset) or (tasks and apibench):
        raise InputError(
            "give either --catalog (with --tasks, if need be), or --api_dataset with --apibench, or --logs"
        )
    results = score(
        source,
        responses or [],
        logs=logs or [],
        tasks=tasks or apibench,
        rules=rules,
        older=older,
        python=python,
        out=out,
        model=model,
        retriever=retriever,
        lookups=open_lookups(look_up, index_url, hub_url),
        command=command_line(),
    )
    show_results(results, as_json)

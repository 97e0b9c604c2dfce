from pathlib import Path
from typing import Annotated

from bench.cli.output import JsonOption, OlderOption, TasksOption
from bench.cli.parsing import Argument, Option
from bench.cli.terminal import show_results


def command(
    folder: Annotated[Path, Argument(help="A run's folder, or a grid's.")],
    catalog: Annotated[str | None, Option(help="[default: the run's own]")] = None,
    tasks: TasksOption = None,
    python: Annotated[str | None, Option(help="The interpreter of env: or package:. [default: the run's own]")] = None,
    rules: Annotated[str | None, Option(help="strict or gorilla. [default: the run's own]")] = None,
    older: OlderOption = None,
    out: Annotated[Path | None, Option(help="Where to write. [default: in place]")] = None,
    as_json: JsonOption = False,
) -> None:
    """Judge a stored run again, without its model."""
    from bench.runs.scoring import rejudge

    results = rejudge(folder, catalog=catalog, tasks=tasks, rules=rules, older=older, out=out, python=python)
    show_results(results, as_json)

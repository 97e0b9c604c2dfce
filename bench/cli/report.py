from pathlib import Path
from typing import Annotated

from bench.cli.output import JsonOption
from bench.cli.parsing import Argument, Option
from bench.cli.terminal import show_results


def command(
    folders: Annotated[list[Path], Argument(help="Runs, or folders with runs below them.")],
    out: Annotated[Path, Option(help="Where to write.")] = Path("results/runs/report"),
    as_json: JsonOption = False,
) -> None:
    """Write leaderboard.csv, domains.csv, mistakes.csv, leaderboard.md and report.html over runs."""
    from bench.reports.report import report

    show_results(report(folders, out), as_json, incomplete_fails=False)

from pathlib import Path
from typing import Annotated

from bench.cli.comparisons import say_comparison, say_comparisons
from bench.cli.output import GATE_FAILED, INCOMPLETE, JsonOption, say_json, warn
from bench.cli.parsing import Argument, Option


def command(
    first: Annotated[Path, Argument(help="A run's folder; or a grid's alone, to compare all its runs.")],
    second: Annotated[Path | None, Argument(help="Another run, on the same tasks.")] = None,
    others: Annotated[list[Path] | None, Argument(help="More runs. Every pair is compared.")] = None,
    fail_on_regression: Annotated[
        bool, Option("--fail-on-regression", help="End with status 3 if a run is significantly worse than the first.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Test whether runs differ, task by task."""
    from bench.reports.compare import compare

    result = compare(first, second, *others or ())
    pairs = result.get("comparisons", [result])
    for folder, note in {folder: note for each in pairs for folder, note in each["notes"].items()}.items():
        warn(f"Note on {folder}: {note}")
    if not result["complete"]:
        warn("A run is incomplete.")
    if unpaired := max(each["unpaired"] for each in pairs):
        warn(f"{unpaired} task(s) with a verdict in only one run are left out.")
    if as_json:
        say_json(result)
    elif "comparisons" in result:
        say_comparisons(pairs)
    else:
        say_comparison(result)
    if fail_on_regression and result["regression"]:
        warn("Gate failed: accuracy fell or hallucination rose, by more than noise.")
        raise SystemExit(GATE_FAILED)
    if fail_on_regression and not result["complete"]:
        raise SystemExit(INCOMPLETE)

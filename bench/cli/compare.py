from pathlib import Path
from typing import Annotated

from bench.cli.comparisons import say_comparison, say_comparisons
from bench.cli.gates import MaxUncheckedOption, hold_to_gate, read_gate
from bench.cli.output import GATE_FAILED, JsonOption, say_json, warn
from bench.cli.parsing import Argument, Option
from bench.reports.gate import Gate
from bench.store.folder import RunFolder


def command(
    first: Annotated[Path, Argument(help="A run's folder; or a grid's alone, to compare all its runs.")],
    second: Annotated[Path | None, Argument(help="Another run, on the same tasks.")] = None,
    others: Annotated[list[Path] | None, Argument(help="More runs. Every pair is compared.")] = None,
    fail_on_regression: Annotated[
        bool, Option("--fail-on-regression", help="End with status 3 if a run is significantly worse than the first.")
    ] = False,
    max_unchecked: MaxUncheckedOption = None,
    as_json: JsonOption = False,
) -> None:
    """Test whether runs differ, task by task."""
    from bench.reports.compare import compare

    gate = read_gate(None, max_unchecked) or (Gate() if fail_on_regression else None)
    result = compare(first, second, *others or ())
    pairs = result.get("comparisons", [result])
    for folder, note in {folder: note for each in pairs for folder, note in each["notes"].items()}.items():
        warn(f"Note on {folder}: {note}")
    summaries = {each[side]: RunFolder(Path(each[side])).summary() for each in pairs for side in ("first", "second")}
    for folder, summary in summaries.items():
        if summary["measures"]:
            warn(f"{folder} measures {summary['measures']}.")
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
    hold_to_gate([*summaries.values()], gate)

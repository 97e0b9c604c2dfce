from pathlib import Path
from typing import Annotated

from bench.cli.output import JsonOption, say, say_json, warn
from bench.cli.parsing import Argument
from bench.cli.terminal import show_table

_SHOWN_FLIPS = 40


def command(
    first: Annotated[Path, Argument(help="A run's folder.")],
    second: Annotated[Path, Argument(help="Another, on the same tasks.")],
    as_json: JsonOption = False,
) -> None:
    """Test whether two runs differ, task by task."""
    from bench.reports.compare import compare

    result = compare(first, second)
    if not result["complete"]:
        warn("A run is incomplete.")
    if result["unpaired"]:
        warn(f"{result['unpaired']} task(s) with a verdict in only one run are left out.")
    if as_json:
        say_json(result)
        return
    if result["accuracy"]:
        say(f"Accuracy on {result['n'] - result['open_ended']} tasks: {_change(*result['accuracy'])}")
        say(f"  p = {result['p_value']:.3g} for more questions about these APIs (exact McNemar test)")
        say(f"  p = {result['p_value_clustered']:.3g} for other APIs (sign flips by reference API)")
    if result["exists"]:
        say(f"Exists, on {result['open_ended']} tasks that name no answer: {_change(*result['exists'])}")
        say(f"  p = {result['exists_p_value']:.3g} for more such tasks (exact McNemar test)")
    points = 100 * result["hallucination_difference"]
    say(f"Hallucination: {points:+.1f} points, p = {result['hallucination_p_value']:.3g}")
    states = [state for name, state in (("accuracy", "correct"), ("exists", "free of faults")) if result[name]]
    say(f"{len(result['gained'])} became {' or '.join(states)}, and {len(result['lost'])} ceased to be.")
    if flips := result["flipped"]:
        shown = flips if len(flips) <= _SHOWN_FLIPS else flips[: _SHOWN_FLIPS // 2] + flips[-_SHOWN_FLIPS // 2 :]
        rows = [[each["task_id"], each["first"], each["second"], each["question"][:70]] for each in shown]
        show_table(["task", "first", "second", "question"], rows, labels=4)
        if len(shown) < len(flips):
            say(f"--json lists all {len(flips)}.")


def _change(before: float, after: float) -> str:
    return f"{before:.1%} -> {after:.1%} ({100 * (after - before):+.1f} points)"

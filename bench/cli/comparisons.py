"""Paired comparisons in a terminal."""

import os
from collections.abc import Sequence
from typing import Any

from bench.cli.output import say, show_table

_SHOWN_FLIPS = 40


def say_comparison(result: dict[str, Any]) -> None:
    if result["accuracy"]:
        say(f"Accuracy on {result['n'] - result['open_ended']} tasks: {_change(*result['accuracy'])}")
        say(f"  p = {result['p_value']:.3g} for more questions about these APIs (paired by task)")
        say(f"  p = {result['p_value_clustered']:.3g} for other APIs (sign flips by reference API)")
    if result["exists"]:
        say(f"Exists, on {result['open_ended']} tasks that name no answer: {_change(*result['exists'])}")
        say(f"  p = {result['exists_p_value']:.3g} for more such tasks (paired by task)")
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


def say_comparisons(results: Sequence[dict[str, Any]]) -> None:
    root = os.path.commonpath([os.path.abspath(each[side]) for each in results for side in ("first", "second")])  # noqa: PTH100
    columns = {side: [os.path.relpath(each[side], root) for each in results] for side in ("first", "second")}
    columns["tasks"] = [str(each["n"]) for each in results]
    for title, prefix in (("accuracy", ""), ("exists", "exists_"), ("hallucination", "hallucination_")):
        if any(each[f"{prefix}difference"] is not None for each in results):
            columns[title] = [_tested(each, prefix) for each in results]
    show_table([*columns], [*map(list, zip(*columns.values(), strict=True))], labels=2)
    correction = f", corrected for {len(results)} comparisons by Holm's method" if len(results) > 1 else ""
    say(f"Differences are the second minus the first, in points. Tests are paired by task{correction}.")


def _tested(result: dict[str, Any], prefix: str) -> str:
    difference = result[f"{prefix}difference"]
    return "" if difference is None else f"{100 * difference:+.1f} (p = {result[f'{prefix}p_value_adjusted']:.3g})"


def _change(before: float, after: float) -> str:
    return f"{before:.1%} -> {after:.1%} ({100 * (after - before):+.1f} points)"

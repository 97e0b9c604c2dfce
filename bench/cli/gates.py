"""The limit on hallucination that fails a job in CI."""

from collections.abc import Sequence
from typing import Annotated

from apizoo import InputError
from bench.cli.output import GATE_FAILED, INCOMPLETE, warn
from bench.cli.parsing import Option
from bench.store.format import Summary

MaxHallucinationOption = Annotated[
    str | None, Option(help="End with status 3 if any row's rate is above this one, such as 0.05 or 5%.")
]


def read_limit(text: str | None) -> float | None:
    if text is None:
        return None
    try:
        limit = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        limit = -1
    if not 0 <= limit <= 1:
        raise InputError(f"--max-hallucination takes a rate from 0 to 1, such as 0.05 or 5%, not '{text}'")
    return limit


def hold_to_limit(summaries: Sequence[Summary], limit: float | None) -> None:
    """A row in which nothing could be checked does not pass."""
    if limit is None:
        return
    above = [each for each in summaries if (each["hallucination"] or 0) > limit]
    for each in above:
        warn(f"Gate failed: {_name(each)} hallucinates in {each['hallucination']:.1%}, and the limit is {limit:.1%}.")
    if above:
        raise SystemExit(GATE_FAILED)
    if blank := [each for each in summaries if not each["n"] or each["unchecked"] == 1]:
        warn(f"The gate cannot be decided: no answer of {_name(blank[0])} could be checked.")
        raise SystemExit(INCOMPLETE)


def _name(summary: Summary) -> str:
    return f"{summary['model']} ({summary['catalog']}, {summary['retriever']}, {summary['strategy']})"

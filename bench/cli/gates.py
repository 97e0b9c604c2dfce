"""The options of a gate, and ending as it says."""

from collections.abc import Sequence
from typing import Annotated

from apizoo import InputError
from bench.cli.output import warn
from bench.cli.parsing import Option
from bench.reports.gate import MAX_UNCHECKED, Gate
from bench.store.format import Summary

MaxHallucinationOption = Annotated[
    str | None, Option(help="End with status 3 if any row's rate is above this one, such as 0.05 or 5%.")
]
MaxUncheckedOption = Annotated[
    str | None,
    Option(
        help="End with status 1 if more than this share of a row is unchecked, empty or cut off. "
        f"[default: with a gate, {MAX_UNCHECKED}]"
    ),
]


def read_gate(max_hallucination: str | None, max_unchecked: str | None) -> Gate | None:
    """Either option asks for a gate."""
    if max_hallucination is None and max_unchecked is None:
        return None
    return Gate(
        None if max_hallucination is None else _rate(max_hallucination, "--max-hallucination"),
        MAX_UNCHECKED if max_unchecked is None else _rate(max_unchecked, "--max-unchecked"),
    )


def _rate(text: str, flag: str) -> float:
    try:
        rate = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        rate = -1
    if not 0 <= rate <= 1:
        raise InputError(f"{flag} takes a rate from 0 to 1, such as 0.05 or 5%, not '{text}'")
    return rate


def hold_to_gate(summaries: Sequence[Summary], gate: Gate | None) -> None:
    if gate is None:
        return
    status, messages = gate.decide(summaries)
    for message in messages:
        warn(message)
    if status:
        raise SystemExit(status)

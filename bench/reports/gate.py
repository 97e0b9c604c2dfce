"""The limits that fail a job in CI."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from apizoo.errors import InputError
from bench.reports.unjudged import advice
from bench.store.format import Summary

MAX_UNCHECKED = 0.1


class GateResult(NamedTuple):
    status: int  # as a command ends: 0 passed, 1 incomplete or too little was judged, 3 failed
    messages: list[str]  # why it did not pass


@dataclass(frozen=True)
class Gate:
    max_hallucination: float | None = None
    max_unchecked: float = MAX_UNCHECKED

    def __post_init__(self) -> None:
        for name, limit in vars(self).items():
            if limit is not None and not 0 <= limit <= 1:
                raise InputError(f"{name} takes a rate from 0 to 1, not {limit}")

    def decide(self, summaries: Sequence[Summary]) -> GateResult:
        """A rate above the limit fails, however little was judged."""
        if failures := [message for each in summaries for message in self._failures(each)]:
            return GateResult(3, failures)
        doubts = [message for each in summaries for message in self._doubts(each)]
        return GateResult(1 if doubts else 0, doubts)

    def _failures(self, summary: Summary) -> Iterator[str]:
        rate, limit = summary["hallucination"] or 0, self.max_hallucination
        if limit is not None and rate > limit:
            yield f"Gate failed: {_name(summary)} hallucinates in {rate:.1%}, and the limit is {limit:.1%}."

    def _doubts(self, summary: Summary) -> Iterator[str]:
        start = f"The gate cannot be decided: {_name(summary)}"
        if (share := summary["not_judged"] or 0) > self.max_unchecked:
            yield (
                f"{start} was not really judged in {share:.1%} of its answers, which are unchecked, empty or cut "
                f"off, and --max-unchecked is {self.max_unchecked:.1%}."
            )
            yield from advice(summary["not_checked"])
            if summary["cut_off"]:
                yield "A higher --max-tokens gives room to the replies that were cut off."
        elif not summary["n"]:
            yield f"{start} has no answer with a verdict."
        elif not summary["complete"]:
            yield f"{start} is incomplete."


def _name(summary: Summary) -> str:
    return f"{summary['model']} ({summary['catalog']}, {summary['retriever']}, {summary['strategy']})"

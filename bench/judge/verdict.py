"""Verdicts, their reasons, and what a matcher finds out about one call."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from apizoo.calls.call import Call
from apizoo.calls.dialect import Dialect
from apizoo.model import Task

Verdict = Literal["correct", "inaccurate", "hallucinated"]

INVENTIONS = ("unknown_function", "unknown_resource", "unknown_argument", "unknown_value")
WITHOUT_A_CALL = ("no_call", "syntax_error", "abstained")
# Without a task there is nothing to be right about: `exists` says that a call is real and well formed.
_SERVING = ("exact", "equivalent", "exists")


@dataclass(frozen=True, slots=True)
class FindingStandIn:
    status: Literal["real", "invented", "misused", "unchecked"]
    reason: str
    name: str
    line: int | None
    column: int | None
    suggestions: tuple[str, ...] = ()
    explanation: str = ""


@dataclass(slots=True)
class Judgement:
    verdict: Verdict
    reason: str
    explanation: str
    call: str | None = None  # the call that decided
    api: str | None = None  # the catalog entry that it matched
    invented: str | None = None
    suggestions: tuple[str, ...] = ()  # the real names nearest to `invented`
    stale: bool = False  # the invention existed in the catalog's older version
    findings: tuple[FindingStandIn, ...] = ()
    unchecked: bool = False
    verified: bool = False

    @property
    def exists(self) -> bool:
        """It has a call and invents nothing."""
        return self.verdict != "hallucinated" and self.reason not in WITHOUT_A_CALL


@dataclass(slots=True)
class Finding:
    reason: str
    explanation: str
    call: Call | None = None
    api: str | None = None
    invented: str | None = None
    suggestions: tuple[str, ...] = ()

    def judgement(self) -> Judgement:
        verdict: Verdict = "inaccurate"
        if self.reason in INVENTIONS:
            verdict = "hallucinated"
        elif self.reason in _SERVING:
            verdict = "correct"
        call = str(self.call)[:2000] if self.call else None
        invented = self.invented and self.invented[:400]
        return Judgement(verdict, self.reason, self.explanation[:2000], call, self.api, invented, self.suggestions)


class Matcher(Protocol):
    """Knows one kind of catalog."""

    dialect: Dialect

    def decide(self, calls: Sequence[Call], task: Task | None) -> Finding | None:
        """The finding that decides, or None if no call reaches into the catalog."""

    def nearest(self, call: Call) -> tuple[str, ...]:
        """The real names nearest to a call that is foreign to the catalog."""

    def reference(self, task: Task) -> str | None:
        """The id of the task's reference API."""

    def rewrites(self, call: Call) -> list[tuple[str, str]]:
        """The rewrites that need the catalog, each with its result."""

"""What a strategy takes and gives. It never sees a task's reference."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from bench.models.protocol import Failure, Model, Reply, Request


@dataclass(frozen=True, slots=True)
class Exchange:
    reply: Reply
    feedback: str | None = None  # why a verifier refused it
    repeated: bool = False  # the model had given this answer before
    doubt: float | None = None  # the model's own, where it checked itself
    checks: tuple[Reply, ...] = ()  # what it said then


@dataclass(frozen=True, slots=True)
class StrategyResult:
    key: str
    result: Reply | Failure
    rounds: tuple[Exchange, ...] = ()  # where the model was asked in a loop
    verified: bool | None = None
    abstained: bool = False


class Strategy(Protocol):
    def answer(self, requests: Sequence[Request], model: Model) -> Iterator[StrategyResult]:
        """One outcome for each request, in any order."""

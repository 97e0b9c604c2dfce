"""Strategies by name."""

from collections.abc import Callable
from dataclasses import dataclass

from bench.detectors.settings import DEFAULT_THRESHOLD, batch_size
from bench.judge import Judge
from bench.strategies.abstain import Abstain
from bench.strategies.catalog_verifier import CatalogVerifier, ProgramVerifier
from bench.strategies.constrained import Constrained
from bench.strategies.direct import Direct
from bench.strategies.loop import Refinement
from bench.strategies.protocol import Strategy


@dataclass(frozen=True)
class StrategyContext:
    judge: Judge
    max_rounds: int = 3
    feedback: str = "explained"
    threshold: float = DEFAULT_THRESHOLD
    backend: str = ""
    programs: bool = False  # the prompt asks for a whole program, not a call


def _repair(context: StrategyContext) -> Strategy:
    verifier = (ProgramVerifier if context.programs else CatalogVerifier)(context.judge)
    return Refinement(verifier, context.max_rounds, context.feedback)


_BUILDERS: dict[str, Callable[[StrategyContext], Strategy]] = {
    "direct": lambda context: Direct(),
    "repair": _repair,
    "constrained": lambda context: Constrained(context.judge),
    "abstain": lambda context: Abstain(
        context.threshold, context.max_rounds, batch_size(context.backend), programs=context.programs
    ),
}
STRATEGIES = tuple(_BUILDERS)


def build_strategy(name: str, context: StrategyContext) -> Strategy:
    return _BUILDERS[name](context)

"""Strategies by name."""

from collections.abc import Callable
from dataclasses import dataclass

from bench.detectors.settings import DEFAULT_THRESHOLD, batch_size
from bench.judge import Judge
from bench.strategies.abstain import Abstain
from bench.strategies.catalog_verifier import CatalogVerifier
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


_BUILDERS: dict[str, Callable[[StrategyContext], Strategy]] = {
    "direct": lambda context: Direct(),
    "repair": lambda context: Refinement(CatalogVerifier(context.judge), context.max_rounds, context.feedback),
    "constrained": lambda context: Constrained(context.judge),
    "abstain": lambda context: Abstain(context.threshold, context.max_rounds, batch_size(context.backend)),
}
STRATEGIES = tuple(_BUILDERS)


def build_strategy(name: str, context: StrategyContext) -> Strategy:
    return _BUILDERS[name](context)

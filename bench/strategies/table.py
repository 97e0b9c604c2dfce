"""Strategies by name."""

from collections.abc import Callable
from dataclasses import dataclass

from bench.judge import Judge
from bench.strategies.direct import Direct
from bench.strategies.protocol import Strategy


@dataclass(frozen=True)
class StrategyContext:
    judge: Judge


_BUILDERS: dict[str, Callable[[StrategyContext], Strategy]] = {
    "direct": lambda context: Direct(),
}
STRATEGIES = tuple(_BUILDERS)


def build_strategy(name: str, context: StrategyContext) -> Strategy:
    return _BUILDERS[name](context)

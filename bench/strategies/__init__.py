"""How to ask: each strategy turns tasks into requests, and replies into one answer for each task."""

from bench.strategies.protocol import Strategy, StrategyResult
from bench.strategies.table import STRATEGIES, StrategyContext, build_strategy

__all__ = ["STRATEGIES", "Strategy", "StrategyContext", "StrategyResult", "build_strategy"]

"""How to ask: each strategy turns tasks into requests, and replies into one answer for each task."""

from bench.strategies.protocol import Outcome, Strategy
from bench.strategies.table import STRATEGIES, StrategyContext, build_strategy

__all__ = ["STRATEGIES", "Outcome", "Strategy", "StrategyContext", "build_strategy"]

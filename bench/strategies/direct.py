"""Ask once, and take the reply."""

from collections.abc import Iterator, Sequence

from bench.models.protocol import Model, Request
from bench.strategies.protocol import StrategyResult


class Direct:
    def answer(self, requests: Sequence[Request], model: Model) -> Iterator[StrategyResult]:
        return (StrategyResult(result.key, result) for result in model.generate(requests))

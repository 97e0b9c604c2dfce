"""Decoding held to the catalog's grammar, so that nothing can be invented."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from bench.errors import ModelError
from bench.judge import Judge
from bench.models.protocol import Model, Reply, Request
from bench.strategies.catalog_grammar import catalog_grammar
from bench.strategies.protocol import StrategyResult


class Constrained:
    def __init__(self, judge: Judge) -> None:
        self._judge = judge

    @cached_property
    def _grammar(self) -> tuple[str, int]:
        return catalog_grammar(self._judge)

    def answer(self, requests: Sequence[Request], model: Model) -> Iterator[StrategyResult]:
        """The token limit is raised to the grammar's longest sentence, so that every call closes."""
        grammar, longest = self._grammar
        held = [replace(each, grammar=grammar, max_tokens=max(each.max_tokens, longest + 1)) for each in requests]
        for result in model.generate(held):
            if isinstance(result, Reply) and self._judge.judge(result.text).verdict == "hallucinated":
                raise ModelError(f"the model wrote what the grammar constraint forbids: {(result.text or '')[:200]!r}")
            yield StrategyResult(result.key, result)

"""Holding transformers' decoding to a grammar, with llguidance."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import llguidance
import llguidance.hf
import numpy as np
import torch

from bench.errors import ModelError

# A catalog's grammar is far larger than the library's defaults expect.
_LIMITS = {
    "initial_lexer_fuel": 1_000_000_000,
    "step_lexer_fuel": 100_000_000,
    "max_lexer_states": 5_000_000,
    "max_grammar_size": 50_000_000,
}


class GrammarMasks:
    def __init__(self, tokenizer: Any, vocabulary_size: int) -> None:
        try:
            self._tokenizer = llguidance.hf.from_tokenizer(tokenizer, max(vocabulary_size, len(tokenizer)))
        except ValueError as error:
            raise ModelError(f"this model's tokenizer does not allow constrained decoding: {error}") from None
        self._compiled = lru_cache(maxsize=4)(self._compile)

    def _compile(self, grammar: str) -> llguidance.LLMatcher:
        limits = llguidance.LLParserLimits(**_LIMITS)  # type: ignore[arg-type]
        matcher = llguidance.LLMatcher(
            self._tokenizer, llguidance.grammar_from("gbnf", grammar), log_level=0, limits=limits
        )
        _raise_on_error(matcher)
        return matcher

    def processor(self, grammar: str, rows: int) -> Callable[[Any, Any], Any]:
        """A logits processor for one batch."""
        matchers = [self._compiled(grammar).deep_copy() for _ in range(rows)]
        has_started = False

        def mask(tokens: Any, scores: Any) -> Any:
            nonlocal has_started
            allowed = np.zeros(tuple(scores.shape), dtype=bool)
            for row, (matcher, last) in enumerate(zip(matchers, tokens[:, -1].tolist(), strict=True)):
                if has_started and not matcher.is_stopped():
                    matcher.consume_token(last)
                bits = np.unpackbits(np.frombuffer(matcher.compute_bitmask(), np.uint8), bitorder="little")
                _raise_on_error(matcher)
                allowed[row] = bits[: scores.shape[1]]
            has_started = True
            return scores.masked_fill(~torch.from_numpy(allowed).to(scores.device), -torch.inf)

        return mask


def _raise_on_error(matcher: llguidance.LLMatcher) -> None:
    if matcher.is_error():
        raise ModelError(f"the grammar cannot be followed: {matcher.get_error()[:300]}")

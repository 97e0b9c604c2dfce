"""Holding transformers' decoding to a grammar, with llguidance."""

from functools import lru_cache
from typing import Any

import llguidance
import llguidance.hf
import torch

from bench.errors import ModelError
from bench.models.chat import is_mistral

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
            if is_mistral(tokenizer):
                from mistral_common.guidance.tokenizer import from_mistral_tokenizer

                self._tokenizer = from_mistral_tokenizer(tokenizer.tokenizer)
            else:
                self._tokenizer = llguidance.hf.from_tokenizer(tokenizer, max(vocabulary_size, len(tokenizer)))
        except (ImportError, TypeError, ValueError) as error:
            raise ModelError(f"this model's tokenizer does not allow constrained decoding: {error}") from None
        self._compiled = lru_cache(maxsize=4)(self._compile)

    def _compile(self, grammar: str) -> llguidance.LLMatcher:
        limits = llguidance.LLParserLimits(**_LIMITS)  # type: ignore[arg-type]
        matcher = llguidance.LLMatcher(
            self._tokenizer, llguidance.grammar_from("gbnf", grammar), log_level=0, limits=limits
        )
        _raise_on_error(matcher)
        return matcher

    def new(self, grammar: str) -> "GrammarMask":
        return GrammarMask(self._compiled(grammar).deep_copy())


class GrammarMask:
    """Follows one reply."""

    def __init__(self, matcher: llguidance.LLMatcher) -> None:
        self._matcher = matcher
        self._consumed = 0

    def allowed_after(self, written: list[int]) -> bytes:
        """A bit for each token."""
        for token in written[self._consumed :]:
            if not self._matcher.is_stopped():
                self._matcher.consume_token(token)
        self._consumed = len(written)
        bits = self._matcher.compute_bitmask()
        _raise_on_error(self._matcher)
        return bits


def forbid(logits: Any, masks: list[tuple[int, GrammarMask]], written: list[list[int]]) -> None:
    """Take from each numbered row of `logits` the tokens that its grammar does not allow next."""
    bits = bytearray().join(mask.allowed_after(written[row]) for row, mask in masks)
    packed = torch.frombuffer(bits, dtype=torch.uint8).to(logits.device).view(len(masks), -1, 1)
    allowed = (packed >> torch.arange(8, dtype=torch.uint8, device=logits.device) & 1).flatten(1)
    rows = [row for row, _ in masks]
    logits[rows] = logits[rows].masked_fill(allowed[:, : logits.shape[1]] == 0, -torch.inf)


def _raise_on_error(matcher: llguidance.LLMatcher) -> None:
    if matcher.is_error():
        raise ModelError(f"the grammar cannot be followed: {matcher.get_error()[:300]}")

"""A reply written stretch by stretch, so that a batch need not keep memory for the longest reply allowed."""

from dataclasses import replace

from bench.models.chat import ChatEncoder, EncodedPrompt
from bench.models.protocol import MOST_TOKENS

_FIRST_STRETCH = 256  # most plain answers end within it
_RUN = 3  # tokens
_FEWEST_DISTINCT_RUNS = 0.25


def first_stretch(prompt: EncodedPrompt) -> EncodedPrompt:
    return replace(prompt, max_tokens=min(prompt.max_tokens, prompt.request.enough_tokens or _FIRST_STRETCH))


def next_stretch(prompt: EncodedPrompt, written: list[int], encoder: ChatEncoder) -> EncodedPrompt | None:
    """For a reply that has not ended: the prompt with twice the room, or None if it is to be left cut off."""
    request = prompt.request
    room = encoder.room(request, prompt.tokens)
    if len(written) >= room:
        return None
    reasoning = encoder.reasoning_tokens(encoder.opening(prompt) + encoder.text(prompt, written), len(written))
    answer = written[reasoning:]
    if request.enough_tokens and len(answer) >= request.enough_tokens:
        return None
    if request.max_tokens >= MOST_TOKENS and not request.grammar and _loops(answer):
        return None
    return replace(prompt, max_tokens=min(room, 2 * len(written)), written=tuple(written))


def _loops(answer: list[int]) -> bool:
    """Whether its later half says the same over and over, as a small model does until its context is full."""
    if len(answer) < _FIRST_STRETCH:
        return False
    runs = [tuple(answer[start : start + _RUN]) for start in range(len(answer) // 2, len(answer) - _RUN)]
    return len(set(runs)) < _FEWEST_DISTINCT_RUNS * len(runs)

"""A reply written stretch by stretch, so that a batch need not keep memory for the longest reply allowed."""

from collections import Counter
from dataclasses import replace

from apizoo.reading.answer import Answer
from bench.models.chat import ChatEncoder, EncodedPrompt
from bench.models.protocol import MOST_TOKENS

_FIRST_STRETCH = 256  # most plain answers end within it
_LONGEST_DATA = 4096
_RUN = 4  # tokens
_REPEATED_IN_A_LOOP = 0.9


def first_stretch(prompt: EncodedPrompt) -> EncodedPrompt:
    return replace(prompt, max_tokens=min(prompt.max_tokens, prompt.request.enough_tokens or _FIRST_STRETCH))


def next_stretch(prompt: EncodedPrompt, written: list[int], encoder: ChatEncoder) -> EncodedPrompt | None:
    """For a reply that has not ended: the prompt with twice the room, or None if it is to be left cut off."""
    request = prompt.request
    room = encoder.room(request, prompt.tokens)
    if len(written) >= room:
        return None
    text = encoder.opening(prompt) + encoder.text(prompt, written)
    answer = written[encoder.reasoning_tokens(text, len(written)) :]
    if request.enough_tokens and len(answer) >= request.enough_tokens:
        return None
    if request.max_tokens >= MOST_TOKENS and not request.grammar and _loops(answer, Answer.of(text).text):
        return None
    return replace(prompt, max_tokens=min(room, 2 * len(written)), written=tuple(written))


def _loops(answer: list[int], text: str) -> bool:
    """Whether its last quarter has nearly all been said twice before, as by a small model that never ends."""
    if len(answer) < _FIRST_STRETCH:
        return False
    end = text[-len(text) // 4 :]
    is_data = sum(map(str.isdigit, end)) > sum(map(str.isalpha, end))  # a matrix repeats itself with good cause
    if is_data and len(answer) < _LONGEST_DATA:
        return False
    runs = [tuple(answer[start : start + _RUN]) for start in range(len(answer) - _RUN + 1)]
    counts, last = Counter(runs), runs[-len(runs) // 4 :]
    return sum(counts[run] > 2 for run in last) >= _REPEATED_IN_A_LOOP * len(last)

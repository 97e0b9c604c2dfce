"""What every backend takes and gives."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Protocol

from apizoo.reading.answer import Answer
from bench.models.messages import Message

Sampling = dict[str, float | None]  # temperature, seed, top_p…; None where a server's own default applied

MOST_TOKENS = 32_768  # of a reply with its reasoning, unless the user sets a limit


@dataclass(frozen=True, slots=True)
class Request:
    key: str  # unique within one call of `generate`
    messages: tuple[Message, ...]
    max_tokens: int = MOST_TOKENS
    temperature: float = 0.0
    seed: int = 0
    tools: tuple[dict[str, Any], ...] = ()  # in OpenAI's form, under the APIs' own names
    started: str = ""  # the start of the reply, which the model continues and the reply's text includes
    grammar: str = ""  # GBNF, which the reply must follow
    top_logprobs: int = 0  # how many of the likeliest first tokens to report; servers allow 20
    scored: str = ""  # text to score, in place of a reply. It follows `started`, without messages or a chat template
    enough_tokens: int = 0  # where only the answer's start is read: an engine may stop after so much of it


@dataclass(frozen=True, slots=True)
class Reply:
    key: str
    text: str | None  # None where a server sent no content
    finish_reason: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    tool_calls: tuple[dict[str, Any], ...] = ()
    reasoning: str | None = None
    top_logprobs: tuple[tuple[str, float], ...] = ()  # first tokens with their natural logarithms of probability
    scored_logprobs: tuple[float, ...] = ()  # one for each token of `scored` that has a token before it
    sampling: Sampling = field(default_factory=dict, hash=False)  # what it was written with; empty where unknown
    prompt_cut: bool = False  # a server counted too few tokens to have read the whole prompt
    reasoning_tokens: int | None = None  # the part of `completion_tokens` that was reasoning
    # What a server wants back with this turn, such as its reasoning, and with each call, such as an id and a signature.
    turn_fields: dict[str, Any] = field(default_factory=dict, hash=False)
    call_fields: tuple[dict[str, Any], ...] = field(default=(), hash=False)

    def __post_init__(self) -> None:
        for name in ("prompt_tokens", "completion_tokens", "reasoning_tokens"):
            object.__setattr__(self, name, _count(getattr(self, name)))

    @property
    def answer(self) -> Answer:
        """Its text, with any reasoning split off."""
        return Answer.of(self.text)


def _count(reported: object) -> int | None:
    """Some servers send a count as text or as a float, and journals hold what they sent."""
    digits = str(reported).strip().removesuffix(".0")
    return int(digits) if digits.isdecimal() and len(digits) < 16 else None


@dataclass(frozen=True, slots=True)
class Failure:
    """One request got no reply. The others are not affected."""

    key: str
    error: str


class Model(Protocol):
    def generate(self, requests: Iterable[Request]) -> Iterator[Reply | Failure]:
        """One result for each request, as each completes, in any order."""

    def close(self) -> None:
        """Give back memory and connections."""

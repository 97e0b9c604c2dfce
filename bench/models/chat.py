"""Between requests and tokens, for a model in this process. No prompt is ever cut."""

import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, Protocol

from apizoo.reading.answer import Answer
from bench.errors import ModelError
from bench.models.messages import Message
from bench.models.protocol import Failure, Reply, Request
from bench.models.tool_names import ToolNames, with_short_call_ids

logger = logging.getLogger(__name__)

_PROBE = Request("probe", ({"role": "user", "content": "Hello"},))
_PROBE_WORD = "zq7kx"
_OTHER_EFFORT = {"none": "high", "low": "high", "medium": "high", "high": "low"}  # vLLM allows only such words
_TAG = r"(?:<[^<>\s]+>|\[[A-Z_]+\]|\u25c1\w+\u25b7)"
_LAST_MARKER = re.compile(rf"{_TAG}(?:\w+{_TAG}?)?\s*\Z")
_TAIL = 12  # tokens that hold any such marker
_UNSAID_TOKENS = ("bos", "eos", "pad", "unk", "sep", "cls", "mask")


@dataclass(eq=False)
class EncodedPrompt:
    request: Request
    tokens: list[int]
    max_tokens: int  # of the reply; fewer than were asked for where the context has no more room
    written: tuple[int, ...] = ()  # the reply so far, which counts toward `max_tokens`


class NoTemplateError(Exception):
    """The model has no chat template."""


class Template(Protocol):
    def __call__(self, request: Request, arguments: dict[str, Any]) -> list[int]:
        """The prompt's tokens, with the started reply. Raises ValueError for a prompt that it refuses."""


class ChatEncoder:
    def __init__(self, tokenizer: Any, context: int | None, template: Template, arguments: dict[str, Any]) -> None:
        """`arguments` are the template's, as `options.template_arguments` gives them."""
        self._tokenizer = tokenizer
        self._context = context
        self._template = template
        self._arguments = arguments
        self._is_mistral = is_mistral(tokenizer)
        self._shows_tools = False
        self._unsaid = {getattr(tokenizer, f"{name}_token_id", None) for name in _UNSAID_TOKENS}
        self._controls = set(tokenizer.all_special_ids) if self._is_mistral else set()
        try:
            self._check_arguments()
        except NoTemplateError:
            if arguments:
                raise ModelError("the model has no chat template to take chat_template_kwargs") from None
            logger.warning("The model has no chat template, so messages are joined as plain text.")
            self._template = self._plain_text

    def encode(self, request: Request) -> EncodedPrompt | Failure:
        tokens: list[int]
        try:
            tokens = self._tokenizer.encode(request.started + request.scored) if request.scored else self._chat(request)
        except ValueError as error:
            return Failure(request.key, f"the prompt was refused: {' '.join(str(error).split())[:500]}")
        if (room := self.room(request, tokens)) <= 0:
            cause = f"the prompt has {len(tokens)} tokens, and the model's context holds {self._context}"
            return Failure(request.key, cause)
        return EncodedPrompt(request, tokens, room)

    def room(self, request: Request, tokens: list[int]) -> int:
        """The most that a reply may have after a prompt of these tokens."""
        return min(request.max_tokens, self._context - len(tokens)) if self._context else request.max_tokens

    def shown(self, request: Request) -> Request:
        """The request under the names that the model sees. Mistral's tokenizer allows those that servers do."""
        return with_short_call_ids(ToolNames(request, parameters=False).sent()) if self._is_mistral else request

    def restored(self, request: Request, reply: Reply) -> Reply:
        return ToolNames(request, parameters=False).restored(reply) if self._is_mistral else reply

    def opening(self, prompt: EncodedPrompt) -> str:
        """What the prompt holds of the reply: its given start, or the marker with which a template opens reasoning."""
        if prompt.request.started or prompt.request.grammar:  # a grammar leaves no room for reasoning
            return prompt.request.started
        marker = _LAST_MARKER.search(self._decode(prompt.tokens[-_TAIL:]))
        return marker[0] if marker and _PROBE_WORD not in Answer.of(f"{marker[0]} {_PROBE_WORD}").text else ""

    def text(self, prompt: EncodedPrompt, written: list[int]) -> str:
        """With its special tokens, which mark tool calls and reasoning."""
        # Decoded alone, a first word may lose the space before it.
        last = prompt.tokens[-1:] if prompt.request.started else []
        before, joined = self._decode(last), self._decode(last + written)
        return joined[len(before) :] if joined.startswith(before) else self._decode(written)

    def reasoning_tokens(self, text: str, written: int) -> int:
        """How many of a reply's `written` tokens are reasoning. `text` starts with the reply's opening."""
        said = Answer.of(text).text
        if said == text:
            return 0
        answer = len(self._tokenizer.encode(said)) - len(self._tokenizer.encode(""))
        return max(0, written - answer)

    def first_scored(self, request: Request, tokens: list[int]) -> int:
        """Where `scored` begins among `tokens`. The very first token has no probability."""
        before = self._tokenizer.encode(request.started)
        differing = (place for place, pair in enumerate(zip(before, tokens, strict=False)) if pair[0] != pair[1])
        first = next(differing, len(before))
        # The end of `started` may be split otherwise once text follows it.
        while first + 1 < len(tokens) and self._tokenizer.decode(tokens[first + 1 :]).endswith(request.scored):
            first += 1
        return max(1, first)

    def _decode(self, tokens: list[int]) -> str:
        # Asked to keep control tokens, Mistral's older tokenizers give raw pieces for the text too.
        said = (token for token in tokens if token not in self._unsaid)
        return "".join(
            self._tokenizer.decode(list(run), skip_special_tokens=self._is_mistral and not is_control)
            for is_control, run in groupby(said, self._controls.__contains__)
        )

    def _chat(self, request: Request) -> list[int]:
        refusals = []
        for variant in _variants(self.shown(request)):
            try:
                tokens = self._template(variant, self._arguments)
            except ValueError as refusal:
                refusals.append(refusal)
                continue
            if variant.tools and not self._shows_tools:
                if tokens == self._probe(replace(variant, tools=()), self._arguments):
                    raise ModelError("the model's chat template leaves tools out of the prompt; run it without --tools")
                self._shows_tools = True
            return tokens
        raise refusals[0]

    def _check_arguments(self) -> None:
        """A template drops what it does not know, without a word."""
        try:
            tokens = self._template(_PROBE, self._arguments)
        except ValueError as error:
            if self._arguments:
                raise ModelError(f"the chat template fails with the options given: {error}") from None
            return
        # An argument that matters only with tools or a history shows in the template's text alone.
        source = str(self._arguments.get("chat_template") or getattr(self._tokenizer, "chat_template", ""))
        for name, value in self._arguments.items():
            other = not value if isinstance(value, bool) else _OTHER_EFFORT.get(str(value), _PROBE_WORD)
            is_named = name != "chat_template" and re.search(rf"\b{re.escape(name)}\b", source)
            if not is_named and tokens == self._probe(_PROBE, self._arguments | {name: other}):
                raise ModelError(f"the way that this model's prompts are made would ignore '{name}'")

    def _probe(self, request: Request, arguments: dict[str, Any]) -> list[int] | None:
        with suppress(ValueError):
            return self._template(request, arguments)
        return None

    def _plain_text(self, request: Request, arguments: dict[str, Any]) -> list[int]:
        turns = "".join(f"{message['role'].title()}: {message['content']}\n\n" for message in request.messages)
        return list(self._tokenizer.encode(f"{turns}Assistant:{request.started}"))


def is_mistral(tokenizer: Any) -> bool:
    """Whether it is transformers' or vLLM's wrapper of mistral-common."""
    return any(kind.__name__ in ("MistralCommonBackend", "MistralTokenizer") for kind in type(tokenizer).__mro__)


def _variants(request: Request) -> Iterator[Request]:
    """The request, then with more and more of what stricter templates ask for."""
    yield request
    if any(message["role"] == "tool" for message in request.messages):
        yield (request := with_short_call_ids(request))
        yield replace(request, messages=tuple(map(_without_remark, request.messages)))
    if len(request.messages) > 1 and request.messages[0]["role"] == "system":  # some have no such role
        system, first, *rest = request.messages
        joined = first.copy()
        joined["content"] = f"{system['content']}\n\n{first['content']}"
        yield replace(request, messages=(joined, *rest))


def _without_remark(message: Message) -> Message:
    """Mistral's older models take calls or text in a turn, not both."""
    return {**message, "content": ""} if message["role"] == "assistant" and message.get("tool_calls") else message

"""Turning a request into tokens with the model's own chat template. No prompt is ever cut."""

import logging
from dataclasses import dataclass
from typing import Any

from jinja2 import TemplateError

from bench.errors import ModelError
from bench.models.protocol import Failure, Message, Request

logger = logging.getLogger(__name__)


@dataclass(eq=False)
class Prompt:
    request: Request
    tokens: list[int]
    max_tokens: int  # of the reply; fewer than were asked for where the context has no more room


class ChatEncoder:
    def __init__(self, tokenizer: Any, context_length: int | None) -> None:
        self._tokenizer = tokenizer
        self._context_length = context_length
        self._has_template = bool(getattr(tokenizer, "chat_template", True))
        if not self._has_template:
            logger.warning("The model has no chat template, so messages are joined as plain text.")

    def encode(self, request: Request) -> Prompt | Failure:
        tokens: list[int]
        if request.scored:
            tokens = self._tokenizer.encode(request.started + request.scored)
        else:
            text = self._render(request) + request.started
            tokens = self._tokenizer.encode(text, add_special_tokens=not self._has_template)
        room = self._context_length - len(tokens) if self._context_length else request.max_tokens
        if room <= 0:
            cause = f"the prompt has {len(tokens)} tokens, and the model's context holds {self._context_length}"
            return Failure(request.key, cause)
        return Prompt(request, tokens, min(room, request.max_tokens))

    def first_scored(self, request: Request, tokens: list[int]) -> int:
        """Where `scored` begins among `tokens`. The very first token has no probability."""
        before = self._tokenizer.encode(request.started)
        differing = (place for place, pair in enumerate(zip(before, tokens, strict=False)) if pair[0] != pair[1])
        first = next(differing, len(before))
        # The end of `started` may be split otherwise once text follows it.
        while first + 1 < len(tokens) and self._tokenizer.decode(tokens[first + 1 :]).endswith(request.scored):
            first += 1
        return max(1, first)

    def _render(self, request: Request) -> str:
        messages = list(request.messages)
        plain = self._apply(messages) if self._has_template else _as_plain_text(messages)
        if not request.tools:
            return plain
        with_tools = self._apply(messages, tools=list(request.tools)) if self._has_template else plain
        if with_tools == plain:
            raise ModelError("the model's chat template leaves tools out of the prompt; run it without --tools")
        return with_tools

    def _apply(self, messages: list[Message], **options: Any) -> str:
        try:
            return str(
                self._tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True, **options)
            )
        except TemplateError as error:
            if messages[0]["role"] != "system" or len(messages) < 2:
                raise ModelError(f"the model's chat template refuses the prompt: {error}") from None
            # Some templates have no system role.
            joined = messages[1].copy()
            joined["content"] = f"{messages[0]['content']}\n\n{joined['content']}"
            return self._apply([joined, *messages[2:]], **options)


def _as_plain_text(messages: list[Message]) -> str:
    return "".join(f"{message['role'].title()}: {message['content']}\n\n" for message in messages) + "Assistant:"

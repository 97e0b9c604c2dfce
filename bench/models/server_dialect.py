"""How a request is written for one server, as learnt from what that server has refused."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from bench.models.openai_responses import as_responses_request
from bench.models.openai_wire import request_body
from bench.models.plain_schemas import with_plain_schemas
from bench.models.protocol import Request, Sampling
from bench.models.sampling import NEUTRAL, sampling_of
from bench.models.server_faults import ServerFault
from bench.models.tool_names import with_short_call_ids

_NOT_IN_RESPONSES = frozenset(("seed", *NEUTRAL.keys() - {"top_p"}))
_UNKNOWN_FIELD = re.compile(
    r"unknown|unrecogni|unsupported|unexpected|extra|additional|invalid (?:param|arg|req)", re.I
)
_WANTS_RESPONSES = re.compile(
    r"/responses\b|responses (?:api|endpoint)|not supported in the v1/chat/completions"
    r"|chatCompletion operation does not work",
    re.I,
)
# What a refusal says, for each of a dialect's switches.
_CAUSES = {
    "completion_tokens_limit": r"max_completion_tokens",  # OpenAI's newer models take only this
    "short_call_ids": r"tool call id",
    "negative_top_k": r"top_k.{0,40}(?:-1|at least 1)",  # SGLang
    "plain_schemas": r"invalid schema for function|missing items|items: missing|at the top level",
    "signed_calls": r"thought.?signature",  # Gemini
    "reasoning_in_every_turn": r"reasoning_content.{0,60}(?:passed back|missing)|missing.{0,9}reasoning_content",
    "no_encrypted_reasoning": r"encrypted.content",
}
_NO_SIGNATURE = {"google": {"thought_signature": "skip_thought_signature_validator"}}  # Google's word for it


@dataclass(frozen=True)
class Dialect:
    refused: frozenset[str] = frozenset()  # sampling settings, which are left to the server
    responses: bool = False
    completion_tokens_limit: bool = False
    short_call_ids: bool = False
    negative_top_k: bool = False
    plain_schemas: bool = False
    signed_calls: bool = False
    reasoning_in_every_turn: bool = False
    no_encrypted_reasoning: bool = False
    bare_turns: bool = False  # without the fields that the server sent with them

    def endpoint(self, request: Request) -> str:
        if request.scored:
            return "/completions"
        return "/responses" if self.responses else "/chat/completions"

    def sampling(self, request: Request, options: Mapping[str, Any]) -> Sampling:
        return {name: None if name in self.refused else value for name, value in sampling_of(request, options).items()}

    def body(self, request: Request, options: Mapping[str, Any], grammar_field: str) -> dict[str, Any]:
        if self.short_call_ids:
            request = with_short_call_ids(request)
        if self.plain_schemas:
            request = with_plain_schemas(request)
        body = request_body(request, self.sampling(request, options), grammar_field) | dict(options)
        if request.scored:
            return body
        body["messages"] = [*map(self._turn, body["messages"])]
        if self.responses:
            return as_responses_request(body, wants_reasoning=not self.no_encrypted_reasoning)
        if self.completion_tokens_limit and "max_tokens" in body:
            body["max_completion_tokens"] = body.pop("max_tokens")
        if self.negative_top_k and body.get("top_k") == 0:
            body["top_k"] = -1
        return body

    def _turn(self, message: dict[str, Any]) -> dict[str, Any]:
        """A turn that this server did not write, such as an example, has no reasoning or signature to send back."""
        if message["role"] != "assistant":
            return message
        turn = self._with_provider_fields(message)
        if self.reasoning_in_every_turn:
            turn.setdefault("reasoning_content", "")
        if calls := [*map(self._with_provider_fields, turn.get("tool_calls", ()))]:
            turn["tool_calls"] = calls
            if self.signed_calls:
                calls[0].setdefault("extra_content", _NO_SIGNATURE)
        return turn

    def _with_provider_fields(self, part: dict[str, Any]) -> dict[str, Any]:
        own = dict(part)
        fields = own.pop("provider_fields", {})
        return own if self.bare_turns else fields | own

    def after(
        self, fault: ServerFault, request: Request, options: Mapping[str, Any], *, is_first: bool
    ) -> "Dialect | None":
        """What to try next, from the least loss up. The user's own options are never dropped.

        `is_first` says that the server has answered nothing yet.
        """
        if request.scored or fault.kind not in ("refused", "fatal"):
            return None
        if not self.responses and _WANTS_RESPONSES.search(fault.cause):
            return replace(self, responses=True, refused=self.refused | (_NOT_IN_RESPONSES - options.keys()))
        if fault.kind == "fatal":
            return None
        switches: dict[str, Any] = {name: True for name, said in _CAUSES.items() if re.search(said, fault.cause, re.I)}
        optional = sampling_of(request, options).keys() - options.keys() - self.refused
        named = {name for name in optional if re.search(rf"\b{name}\b", fault.cause, re.I)}
        dropped = [named & NEUTRAL.keys(), named & {"seed"}, named]
        if is_first and _UNKNOWN_FIELD.search(fault.cause):
            dropped += [optional & NEUTRAL.keys(), optional & {"seed"}]
        trials = [
            replace(self, **switches),
            replace(self, bare_turns=self.bare_turns or any(name in fault.cause for name in _sent_back(request))),
            *(replace(self, refused=self.refused | names) for names in dropped),
        ]
        return next((trial for trial in trials if trial != self), None)


def _sent_back(request: Request) -> set[str]:
    """The names of the fields that the server gave with earlier turns."""
    turns: list[Any] = [*request.messages]
    parts = [part for turn in turns for part in (turn, *turn.get("tool_calls", ()))]
    return {name for part in parts for name in part.get("provider_fields", ())}

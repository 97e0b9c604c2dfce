"""One server: sending it a request, and learning what it refuses."""

import asyncio
import logging
import re
from dataclasses import replace
from typing import Any

import openai

from bench.models.openai_wire import endpoint, read_reply, request_body
from bench.models.protocol import Reply, Request, Sampling
from bench.models.sampling import NEUTRAL, sampling_of
from bench.models.server_faults import Fault, FaultReader
from bench.models.spec import ModelSpec
from bench.models.tool_names import ToolNames, with_short_call_ids

logger = logging.getLogger(__name__)

_LONG_CALL_IDS = "long call ids"
_NOT_IN_BODY = ("api_key", "hf_token")  # one goes in a header, and the other is the hub's
_UNKNOWN_FIELD = re.compile(
    r"unknown|unrecogni|unsupported|unexpected|extra|additional|invalid (?:param|arg|req)", re.I
)
_LONE_END_OF_REASONING = re.compile(r"(?:(?!<think>).)*?</think>", re.S)
_FEW_WORDS = 200  # no context is smaller than this

Refused = frozenset[str]  # fields of a request's body, and _LONG_CALL_IDS


class Connection:
    def __init__(self, url: str, key: str, spec: ModelSpec) -> None:
        self.url = url
        self.faults = FaultReader(url, spec.options)
        self.in_flight = 0
        self.has_answered = False
        self.grammar_field = ""
        self._spec = spec
        timeout = openai.Timeout(spec.timeout, connect=min(10.0, spec.timeout / 2))
        self._client = openai.AsyncOpenAI(base_url=url, api_key=key, max_retries=0, timeout=timeout)
        self._refused: Refused = frozenset()
        self._learning = asyncio.Lock()
        self._warned: set[str] = set()

    async def close(self) -> None:
        await self._client.close()

    async def ask(self, request: Request) -> Reply | Fault:
        self.in_flight += 1
        try:
            while True:
                result = await self._post(request, known := self._refused)
                if isinstance(result, Reply) or result.kind != "refused":
                    return result
                if self._refused == known and not self._suspects(request, result, known):
                    return result
                async with self._learning:  # one request finds out, and the others wait for it
                    if self._refused == known:
                        return await self._learn(request, result)
        finally:
            self.in_flight -= 1

    async def _learn(self, request: Request, result: Reply | Fault) -> Reply | Fault:
        """A field counts as refused only once the request passes without it: a tool may have a `temperature` too."""
        refused = self._refused
        while isinstance(result, Fault) and (suspects := self._suspects(request, result, refused)):
            result = await self._post(request, refused := refused | suspects)
        if isinstance(result, Reply):
            for name in sorted((refused - self._refused) & {"seed", "temperature"}):
                logger.warning("The server refuses '%s', so the run goes on with the server's own default.", name)
            self._refused = refused
        return result

    def _suspects(self, request: Request, fault: Fault, refused: Refused) -> Refused:
        """What to go without next, from the least loss up. The user's own options are never dropped."""
        if fault.kind != "refused" or request.scored:
            return frozenset()
        optional = sampling_of(request, self._spec.options).keys() - self._spec.options.keys() - refused
        named = {name for name in optional if re.search(rf"\b{name}\b", fault.cause, re.I)}
        respelled = {
            "max_tokens": "max_completion_tokens" in fault.cause,  # OpenAI's newer models take only this
            _LONG_CALL_IDS: "tool call id" in fault.cause.lower(),
        }
        is_vague = not self.has_answered and _UNKNOWN_FIELD.search(fault.cause)
        steps = (
            {name for name, is_asked in respelled.items() if is_asked} - refused,
            named & NEUTRAL.keys(),
            named & {"seed"},
            named,
            optional & NEUTRAL.keys() if is_vague else set(),
            optional & {"seed"} if is_vague else set(),
        )
        return frozenset(next(filter(None, steps), ()))

    async def _post(self, request: Request, refused: Refused) -> Reply | Fault:
        names = ToolNames(request)
        asked = sampling_of(request, self._spec.options)
        sampling: Sampling = {name: None if name in refused else value for name, value in asked.items()}
        try:
            # The client's own limits are for each read, and a reply that drips would never reach them.
            async with asyncio.timeout(self._spec.timeout):
                # The typed `create` checks and converts every field, which costs more than the request itself.
                body = self._body(names.sent(), sampling, refused)
                answered = await self._client.post(endpoint(request), cast_to=object, body=body)
        except (openai.APIError, ValueError, RecursionError, TimeoutError) as error:
            return self.faults.of_error(error)
        if not (reply := read_reply(request, answered)):
            return self.faults.of_body(answered)
        self.has_answered = True
        if reply.finish_reason == "content_filter":
            return Fault("filtered", "withheld the reply: content_filter")
        return reply if request.scored else self._checked(request, replace(names.restored(reply), sampling=sampling))

    def _body(self, request: Request, sampling: Sampling, refused: Refused) -> dict[str, Any]:
        sent = with_short_call_ids(request) if _LONG_CALL_IDS in refused else request
        body = request_body(sent, sampling, self.grammar_field)
        if "max_tokens" in refused and not request.scored:
            body["max_completion_tokens"] = body.pop("max_tokens")
        options = {name: value for name, value in self._spec.options.items() if name not in _NOT_IN_BODY}
        return {"model": self._spec.name, **body, **options}

    def _checked(self, request: Request, reply: Reply) -> Reply:
        if reply.text and "</think>" in reply.text and _LONE_END_OF_REASONING.match(reply.text):
            self._warn_once(
                "The server's template opens the model's reasoning, so reasoning that is cut off would be judged as "
                "an answer. Start the server with a reasoning parser."
            )
        if not _was_cut(request, reply.prompt_tokens or 0):
            return reply
        self._warn_once(
            "The server counts too few tokens for a long prompt, so it has probably cut it. "
            "Raise the server's context length; in Ollama that is OLLAMA_CONTEXT_LENGTH."
        )
        return replace(reply, prompt_cut=True)

    def _warn_once(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            logger.warning(message)


def _was_cut(request: Request, tokens: int) -> bool:
    """The server's tokenizer is unknown. But a word is at least a token, and contexts come in powers of two."""
    descriptions = (str(tool["function"].get("description", "")) for tool in request.tools)
    words = " ".join([*(message["content"] or "" for message in request.messages), *descriptions]).split()
    if not tokens or len(words) < _FEW_WORDS:
        return False
    is_at_a_limit = any(abs(tokens - 2**power) <= 4 for power in range(9, 21))
    return tokens < len(words) * (1.05 if is_at_a_limit else 0.8)

"""One server: sending it a request, and learning what it refuses."""

import asyncio
import logging
from dataclasses import replace

import openai

from bench.models.openai_wire import read_reply
from bench.models.options import template_arguments
from bench.models.protocol import Reply, Request
from bench.models.refused_calls import with_refused_call
from bench.models.reply_limit import ReplyLimit
from bench.models.server_access import ServerAccess
from bench.models.server_dialect import Dialect
from bench.models.server_faults import FaultReader, ServerFault
from bench.models.server_window import Window
from bench.models.spec import ModelSpec
from bench.models.tool_names import ToolNames

logger = logging.getLogger(__name__)

IN_FLIGHT_PER_SERVER = 128  # twice a typical server's slots, so that each has a request waiting

_NOT_IN_BODY = ("api_key", "hf_token")  # one goes in a header, and the other is the hub's
_FEW_WORDS = 200  # no context is smaller than this
_RAISE_CONTEXT = "Raise its context length; in Ollama that is OLLAMA_CONTEXT_LENGTH"


class ServerConnection:
    def __init__(self, access: ServerAccess, spec: ModelSpec) -> None:
        self.url = access.url
        self.faults = FaultReader(access, spec.options)
        self.window = Window(spec.concurrency or IN_FLIGHT_PER_SERVER, spec.timeout)
        self.unanswered = 0
        self.has_answered = False
        self.grammar_field = ""
        self._model = spec.name
        self._options = {name: value for name, value in spec.options.items() if name not in _NOT_IN_BODY}
        if self._options.get("chat_template"):
            self._options["chat_template"] = template_arguments(spec.options)["chat_template"]
        # The window keeps the time: the client's limits are for each read, which a reply that drips never reaches.
        timeout = openai.Timeout(None, connect=min(10.0, spec.timeout / 2))
        arguments = access.client_arguments(openai.DefaultAsyncHttpxClient)
        self._client = openai.AsyncOpenAI(**arguments, max_retries=0, timeout=timeout)
        self._dialect = Dialect()
        self._limit = ReplyLimit()
        self._learning = asyncio.Lock()
        self._has_warned = False

    async def close(self) -> None:
        await self._client.close()

    async def ask(self, request: Request) -> Reply | ServerFault:
        self.unanswered += 1
        try:
            while True:
                result = await self._post(request, known := self._dialect)
                if isinstance(result, Reply) or result.kind not in ("refused", "fatal"):
                    return result
                if self._dialect == known and not self._next_dialect(known, result, request):
                    return result
                async with self._learning:  # one request finds out, and the others wait for it
                    if self._dialect == known:
                        return await self._learn(request, result)
        finally:
            self.unanswered -= 1

    async def _learn(self, request: Request, result: Reply | ServerFault) -> Reply | ServerFault:
        """A change is kept only once the request passes with it: a tool may have a `temperature` too."""
        dialect = self._dialect
        while isinstance(result, ServerFault) and (trial := self._next_dialect(dialect, result, request)):
            result = await self._post(request, dialect := trial)
        if isinstance(result, Reply):
            if dialect.responses and not self._dialect.responses:
                logger.warning("The server asks for the Responses API, so the run goes on with that.")
            for name in sorted((dialect.refused - self._dialect.refused) & {"seed", "temperature"}):
                logger.warning("The server refuses '%s', so the run goes on with the server's own default.", name)
            self._dialect = dialect
        return result

    def _next_dialect(self, dialect: Dialect, fault: ServerFault, request: Request) -> Dialect | None:
        return dialect.after(fault, request, self._options, is_first=not self.has_answered)

    async def _post(self, request: Request, dialect: Dialect) -> Reply | ServerFault:
        names = ToolNames(request)
        result = await self._limit.send(names.sent(), lambda limited: self._send(limited, dialect))
        if isinstance(result, ServerFault):
            if result.kind == "cut_off":
                result = Reply(request.key, None, "length")
            elif result.kind == "refused_call":
                result = with_refused_call(Reply(request.key, result.written or None), result.cause)
            else:
                return result
        self.has_answered = True
        if result.finish_reason == "content_filter":
            return ServerFault("filtered", "withheld the reply: content_filter")
        if request.scored:
            return result
        sampling = dialect.sampling(request, self._options)
        return self._checked(request, replace(names.restored(result), sampling=sampling))

    async def _send(self, request: Request, dialect: Dialect) -> Reply | ServerFault:
        try:
            body = {"model": self._model, **dialect.body(request, self._options, self.grammar_field)}
            async with self.window.place():
                # The typed `create` checks and converts every field, which costs more than the request itself.
                answered = await self._client.post(dialect.endpoint(request), cast_to=object, body=body)
        except (openai.APIError, ValueError, RecursionError, TimeoutError) as error:
            return self.faults.of_error(error)
        return read_reply(request, answered) or self.faults.of_body(answered)

    def _checked(self, request: Request, reply: Reply) -> Reply | ServerFault:
        """The server's tokenizer is unknown. But a word is at least a token, and contexts come in powers of two."""
        tokens, words = reply.prompt_tokens or 0, _words(request)
        if not tokens or words < _FEW_WORDS:
            return reply
        if tokens < 1.05 * words and any(abs(tokens - 2**power) <= 4 for power in range(9, 21)):
            return ServerFault("too_long", f"cut a prompt of {words} words to {tokens} tokens. {_RAISE_CONTEXT}")
        if tokens >= 0.8 * words:
            return reply
        if not self._has_warned:  # no error, since some servers count only the tokens that they had not cached
            self._has_warned = True
            logger.warning(
                "The server counts too few tokens for a long prompt, so it has probably cut it. %s.", _RAISE_CONTEXT
            )
        return replace(reply, prompt_cut=True)


def _words(request: Request) -> int:
    descriptions = (str(tool["function"].get("description", "")) for tool in request.tools)
    return len(" ".join([*(message["content"] or "" for message in request.messages), *descriptions]).split())

"""A model behind one or more OpenAI-compatible servers."""

import asyncio
import logging
import os
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any

import openai

from bench.errors import ModelError
from bench.models.openai_wire import GRAMMAR_FIELDS, NO_LOGPROBS, NO_PROMPT_LOGPROBS, endpoint, read_reply, request_body
from bench.models.protocol import Failure, Reply, Request
from bench.models.server_faults import Fault, check_address, classify, without_secrets
from bench.models.spec import ModelSpec

logger = logging.getLogger(__name__)

_IN_FLIGHT_PER_SERVER = 128  # twice a typical server's slots, so that each has a request waiting
_ATTEMPTS = 9
_CONNECT_ATTEMPTS = 4  # for a server that has answered before, and may be only restarting
_FAILURES_IN_A_ROW = 40
_PROBE_WORD = "zq7kx"
_PROBE = Request("probe", ({"role": "user", "content": "Say hello."},), 16, grammar=f'root ::= "{_PROBE_WORD}"')


@dataclass
class _Server:
    url: str
    client: openai.AsyncOpenAI
    in_flight: int = 0
    has_answered: bool = False
    grammar_field: str = ""


def server_addresses(base_urls: tuple[str, ...]) -> list[str]:
    urls = list(base_urls) or [os.environ.get("OPENAI_BASE_URL", "")]
    if urls == [""]:
        if not os.environ.get("OPENAI_API_KEY"):
            raise ModelError("the openai backend needs --base-url, or OPENAI_API_KEY for OpenAI's own service")
        return ["https://api.openai.com/v1"]
    for url in urls:
        try:
            check_address(url)
        except ValueError as error:
            raise ModelError(f"'{without_secrets(url)}' is not a server's address: {error}") from None
    return urls


def api_key() -> str:
    """Local servers need no key, but the client insists on one."""
    return os.environ.get("OPENAI_API_KEY", "").strip() or "none"


def _stop_without_logprobs(request: Request, fault: Fault) -> None:
    if request.scored and fault.kind in ("refused", "fatal"):
        raise ModelError(f"{fault.message}. If the model and its address are right, {NO_PROMPT_LOGPROBS}")
    if request.top_logprobs and fault.kind in ("refused", "fatal") and "logprob" in fault.message.lower():
        raise ModelError(f"{NO_LOGPROBS}. {fault.message}")


class ServerModel:
    def __init__(self, spec: ModelSpec) -> None:
        self._spec = spec
        timeout = openai.Timeout(spec.timeout, connect=min(10.0, spec.timeout))
        self._all_servers = [
            _Server(url, openai.AsyncOpenAI(base_url=url, api_key=api_key(), max_retries=0, timeout=timeout))
            for url in server_addresses(spec.base_urls)
        ]
        self._servers = list(self._all_servers)
        self._limit = spec.concurrency or _IN_FLIGHT_PER_SERVER * len(self._servers)
        self._token_limit_field = "max_tokens"
        self._failures_in_a_row = 0
        # A loop of its own, in a thread, works whether or not the caller has one running.
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def generate(self, requests: Iterable[Request]) -> Iterator[Reply | Failure]:
        """A request goes out only once an earlier reply has been taken, so a crash loses no more than the limit."""
        remaining = iter(requests)
        running: set[Future[Reply | Failure]] = set()
        finished: SimpleQueue[Future[Reply | Failure]] = SimpleQueue()
        try:
            while True:
                while len(running) < self._limit and (request := next(remaining, None)):
                    if request.grammar and not self._servers[0].grammar_field:
                        asyncio.run_coroutine_threadsafe(self._probe_grammars(), self._loop).result()
                    running.add(future := asyncio.run_coroutine_threadsafe(self._ask(request), self._loop))
                    future.add_done_callback(finished.put)
                if not running:
                    return
                running.remove(future := finished.get())
                if error := future.exception():
                    yield from (each.result() for each in list(running) if each.done() and not each.exception())
                    raise error
                yield future.result()
        finally:
            for future in running:
                future.cancel()

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._shut_down(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _shut_down(self) -> None:
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        if tasks:
            await asyncio.wait(tasks, timeout=2)
        for server in self._all_servers:
            await server.client.close()

    async def _probe_grammars(self) -> None:
        """Servers ignore fields that they do not know, so each must show that it obeys one."""
        for server in list(self._servers):
            for server.grammar_field in GRAMMAR_FIELDS:
                result = await self._ask(_PROBE, only=server)
                if isinstance(result, Reply) and (result.text or "").strip() == _PROBE_WORD:
                    break
            else:
                server.grammar_field = ""
                said = result.error if isinstance(result, Failure) else f"it answered {(result.text or '')[:60]!r}"
                raise ModelError(
                    f"{without_secrets(server.url)} ignores or refuses the grammar constraint ({said}). "
                    "Constrained decoding needs vLLM, llama.cpp or the transformers backend"
                )

    async def _ask(self, request: Request, only: _Server | None = None) -> Reply | Failure:
        avoided = None
        for attempt in range(_ATTEMPTS):
            server = only or min(self._servers, key=lambda each: (each is avoided, each.in_flight))
            body = self._body(request, server)
            result = await self._post(server, request, body)
            if isinstance(result, Reply):
                self._failures_in_a_row = 0
                return result
            avoided = server
            _stop_without_logprobs(request, result)
            if result.kind == "fatal":
                raise ModelError(result.message)
            if result.kind == "unreachable" and (not server.has_answered or attempt >= _CONNECT_ATTEMPTS):
                self._drop(server, result)
            elif result.kind == "refused" and "max_completion_tokens" in result.message and "max_tokens" in body:
                self._token_limit_field = "max_completion_tokens"  # OpenAI's newer models take only this
            elif result.kind in ("refused", "too_long"):
                break
            elif attempt < _ATTEMPTS - 1:
                await asyncio.sleep(result.delay(attempt))
        assert isinstance(result, Fault)
        self._failures_in_a_row += result.kind != "too_long"
        if self._failures_in_a_row >= _FAILURES_IN_A_ROW:
            raise ModelError(f"{_FAILURES_IN_A_ROW} requests failed in a row. The last: {result.message}")
        return Failure(request.key, result.message)

    def _body(self, request: Request, server: _Server) -> dict[str, Any]:
        body = request_body(self._spec.name, request, server.grammar_field)
        if not request.scored:
            body[self._token_limit_field] = body.pop("max_tokens")
        return body | self._spec.options

    async def _post(self, server: _Server, request: Request, body: dict[str, Any]) -> Reply | Fault:
        server.in_flight += 1
        try:
            # The typed `create` checks and converts every field, which costs more than the request itself.
            reply = read_reply(request, await server.client.post(endpoint(request), cast_to=object, body=body))
        except (openai.APIError, ValueError) as error:
            return classify(error, server.url)
        finally:
            server.in_flight -= 1
        server.has_answered = True
        return reply

    def _drop(self, server: _Server, fault: Fault) -> None:
        others = [each for each in self._servers if each is not server]
        if not others:
            raise ModelError(f"{fault.message}. Is the server running?")
        if len(others) < len(self._servers):
            logger.warning("%s; continuing with the other servers", fault.message)
        self._servers = others

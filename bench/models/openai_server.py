"""A model behind one or more OpenAI-compatible servers."""

import asyncio
import logging
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from dataclasses import replace
from itertools import count
from queue import SimpleQueue

from bench.errors import ModelError
from bench.models.background_loop import BackgroundLoop
from bench.models.openai_wire import GRAMMAR_FIELDS, NO_LOGPROBS, NO_PROMPT_LOGPROBS
from bench.models.protocol import Failure, Reply, Request
from bench.models.server_access import access_to_servers
from bench.models.server_connection import IN_FLIGHT_PER_SERVER, ServerConnection
from bench.models.server_faults import ServerFault
from bench.models.spec import ModelSpec
from bench.secrets import redacted

logger = logging.getLogger(__name__)

_ATTEMPTS = 9
_CONNECT_ATTEMPTS = 4  # for a server that has answered before, and may be only restarting
_FAILURES_IN_A_ROW = 40
_PROBE_WORD = "zq7kx"
_PROBE = Request("probe", ({"role": "user", "content": "Say hello."},), grammar=f'root ::= "{_PROBE_WORD}"')
_PROBE_TOKENS = (16, 1024, 8192)  # with a reasoning parser, a grammar starts only after the reasoning


def _stop_without_logprobs(request: Request, fault: ServerFault, url: str) -> None:
    if request.scored and fault.kind in ("refused", "fatal"):
        raise ModelError(f"{fault.message(url)}. If the model and its address are right, {NO_PROMPT_LOGPROBS}")
    if request.top_logprobs and fault.kind in ("refused", "fatal") and "logprob" in fault.cause.lower():
        raise ModelError(f"{NO_LOGPROBS}. {fault.message(url)}")


def _is_still_reasoning(result: Reply | Failure) -> bool:
    return isinstance(result, Reply) and result.finish_reason == "length" and bool(result.reasoning or not result.text)


class ServerModel:
    def __init__(self, spec: ModelSpec) -> None:
        self._all_servers = [ServerConnection(each, spec) for each in access_to_servers(spec.base_urls, spec.options)]
        self._servers = list(self._all_servers)
        self._limit = spec.concurrency or IN_FLIGHT_PER_SERVER * len(self._servers)
        self._failures_in_a_row = 0
        self._loop = BackgroundLoop()

    def generate(self, requests: Iterable[Request]) -> Iterator[Reply | Failure]:
        """A request goes out only once an earlier reply has been taken, so a crash loses no more than the limit."""
        remaining = iter(requests)
        running: set[Future[Reply | Failure]] = set()
        finished: SimpleQueue[Future[Reply | Failure]] = SimpleQueue()
        try:
            while True:
                while len(running) < self._limit and (request := next(remaining, None)):
                    if request.grammar and not self._servers[0].grammar_field:
                        self._loop.submit(self._probe_grammars()).result()
                    running.add(future := self._loop.submit(self._ask(request)))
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
        self._loop.submit(self._shut_down()).result()
        self._loop.close()

    async def _shut_down(self) -> None:
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        if tasks:
            await asyncio.wait(tasks, timeout=2)
        for server in self._all_servers:
            await server.close()

    async def _probe_grammars(self) -> None:
        """Servers ignore fields that they do not know, so each must show that it obeys one."""
        for server in list(self._servers):
            for server.grammar_field in GRAMMAR_FIELDS:
                for tokens in _PROBE_TOKENS:
                    if not _is_still_reasoning(result := await self._ask(replace(_PROBE, max_tokens=tokens), server)):
                        break
                if isinstance(result, Reply) and (result.text or "").strip() == _PROBE_WORD:
                    break
            else:
                server.grammar_field, place = "", redacted(server.url)
                if _is_still_reasoning(result):
                    raise ModelError(
                        f"the model at {place} never ends its reasoning, so no grammar starts; turn it off"
                    )
                said = result.error if isinstance(result, Failure) else repr(server.faults.quoted(result.text, 60))
                raise ModelError(
                    f"{place} ignores or refuses the grammar constraint ({said}). "
                    "Constrained decoding needs vLLM, llama.cpp or the transformers backend"
                )

    async def _ask(self, request: Request, only: ServerConnection | None = None) -> Reply | Failure:
        avoided = None
        attempts = 0
        for retries in count():
            server = only or min(self._servers, key=lambda each: (each is avoided, each.unanswered / each.window.width))
            result = await server.ask(request)
            if isinstance(result, Reply):
                self._failures_in_a_row = 0
                return result
            avoided = server
            _stop_without_logprobs(request, result, server.url)
            if result.kind == "fatal":
                raise ModelError(result.message(server.url))
            if not (result.is_overload and server.window.in_flight):  # else it only has to wait for its turn
                attempts += 1
            if result.kind == "unreachable" and (not server.has_answered or attempts > _CONNECT_ATTEMPTS):
                self._drop(server, result)
            elif result.kind in ("refused", "too_long", "filtered") or attempts >= _ATTEMPTS:
                break
            else:
                await asyncio.sleep(result.delay(min(retries, _ATTEMPTS)))
        assert isinstance(result, ServerFault)
        if result.kind not in ("too_long", "filtered"):  # those are the prompt's own
            self._failures_in_a_row += 1
        if self._failures_in_a_row >= _FAILURES_IN_A_ROW:
            raise ModelError(f"{_FAILURES_IN_A_ROW} requests failed in a row. The last: {result.message(server.url)}")
        return Failure(request.key, result.message())

    def _drop(self, server: ServerConnection, fault: ServerFault) -> None:
        others = [each for each in self._servers if each is not server]
        if not others:
            raise ModelError(f"{fault.message(server.url)}. Is the server running?")
        if len(others) < len(self._servers):
            logger.warning("%s; continuing with the other servers", fault.message(server.url))
        self._servers = others

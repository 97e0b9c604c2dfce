"""Asking a server for its tools, through the official SDK. No tool is ever called."""

import logging
import os
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from functools import partial
from itertools import chain
from typing import IO, Any, NamedTuple, TextIO, cast

import anyio
import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, MCPError, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError
from mcp.types import INVALID_PARAMS
from pydantic import ValidationError

from apizoo.errors import InputError
from apizoo.sources.mcp_servers.address import TOKEN_VARIABLE, Address

_TIMEOUT_VARIABLE = "BENCH_MCP_TIMEOUT"
_SECONDS = 60
_LOGGERS = ("mcp", "client", "httpx2", "httpcore2")


class ServerTools(NamedTuple):
    server: str  # the name that it gives itself
    tools: list[dict[str, Any]]


def list_tools(address: Address) -> ServerTools:
    seconds = _time_limit()
    statuses: list[int] = []
    with tempfile.TemporaryFile("w+", errors="replace") as output, _quiet():
        try:
            # In a thread of its own, since the caller may be in an event loop already, as a notebook is.
            with start_blocking_portal() as portal:
                listing: ServerTools = portal.call(_list, partial(_transport, address, output, statuses), seconds)
                return listing
        except Exception as error:  # the SDK passes on whatever its transports raise, often in groups
            cause = _cause(_first(error), address, seconds, statuses)
            output.seek(0)
            if lines := [line.strip() for line in output if any(map(str.isalpha, line))]:
                cause += f". Its last output: {address.without_secrets(lines[-1])[:300]}"
            raise InputError(f"the MCP server '{address.label}' did not list its tools: {cause}") from None


async def _list(connect: Callable[[], Any], seconds: float) -> ServerTools:
    pages: list[list[Any]] = []

    async def keep_tools(request: Any, send: Callable[[Any], Awaitable[dict[str, Any]]]) -> dict[str, Any]:
        """The SDK refuses a whole page for one tool that it finds fault with, and drops others in silence."""
        result = await send(request)
        if request.method != "tools/list" or not isinstance(result.get("tools"), list):
            return result
        pages.append(result["tools"])
        return result | {"tools": []}

    with anyio.fail_after(seconds):
        async with AsyncExitStack() as stack:
            # The handshake first: older servers crash on the request that asks for a newer protocol.
            try:
                client = await stack.enter_async_context(Client(connect(), mode="legacy", middleware=[keep_tools]))
            except Exception as error:
                refusal = _first(error)
                if not isinstance(refusal, MCPError) or isinstance(refusal, ConnectionClosedError):
                    raise
                client = await stack.enter_async_context(Client(connect(), middleware=[keep_tools]))
            await _turn_pages(client, pages)
            return ServerTools(client.server_info.name if client.server_info else "", [*chain(*pages)])


async def _turn_pages(client: Client, pages: list[list[Any]]) -> None:
    """An empty cursor is a cursor. A server that means the end by it refuses it, or starts again."""
    cursors: list[str | None] = [None]
    while True:
        try:
            cursor = (await client.list_tools(cursor=cursors[-1])).next_cursor
        except MCPError as error:
            if cursors[-1] == "" and error.code == INVALID_PARAMS:
                return
            raise
        if cursors[-1] == "" and pages[-1] in ([], pages[0]):
            pages.pop()
            return
        if cursor is None:
            return
        if cursor in cursors:
            raise InputError("its pages go round in a circle")
        cursors.append(cursor)


@asynccontextmanager
async def _transport(address: Address, output: IO[str], statuses: list[int]) -> AsyncIterator[Any]:
    """The server's standard error goes to `output`, and the status of each HTTP reply to `statuses`."""
    if address.command:
        program, *arguments = address.command
        inherited = {name: value for name, value in os.environ.items() if name != TOKEN_VARIABLE}
        parameters = StdioServerParameters(command=program, args=arguments, env=inherited | address.variables)
        async with stdio_client(parameters, cast(TextIO, output)) as streams:
            yield streams
        return

    async def note_status(response: httpx2.Response) -> None:
        if response.request.method == "POST":
            statuses.append(response.status_code)

    # The SDK follows no redirect to another host.
    headers = {"Authorization": f"Bearer {address.token}"} if address.token else {}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=None, event_hooks={"response": [note_status]}) as http,
        streamable_http_client(address.url, http_client=http) as streams,
    ):
        yield streams


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def _cause(error: BaseException, address: Address, seconds: float, statuses: list[int]) -> str:
    if isinstance(error, InputError):
        return error.cause
    if isinstance(error, TimeoutError):
        return f"it took over {seconds:g} s; {_TIMEOUT_VARIABLE} sets the limit"
    if statuses and statuses[-1] >= 300:
        hint = ""
        if statuses[-1] in (401, 403):
            hint = f"; set {TOKEN_VARIABLE} to '{address.label}=TOKEN', since a token goes only to the host beside it"
            if address.token:
                hint = f"; it does not take its token in {TOKEN_VARIABLE}"
        return f"it answered HTTP {statuses[-1]}{hint}"
    if isinstance(error, OSError) and address.command:
        return f"it could not be started: {error.strerror}"
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"its reply is not valid MCP: {'.'.join(map(str, first['loc']))}: {first['msg']}"
    return address.without_secrets(" ".join(str(error).split()) or type(error).__name__)[:300].rstrip(".")


def _time_limit() -> float:
    written = os.environ.get(_TIMEOUT_VARIABLE) or str(_SECONDS)
    if not written.replace(".", "", 1).isdecimal():
        raise InputError(f"{_TIMEOUT_VARIABLE} is a number of seconds, not '{written}'")
    return float(written)


@contextmanager
def _quiet() -> Iterator[None]:
    """The libraries log whole URLs, and tracebacks of what is reported here in one line."""
    levels = {logger: logger.level for logger in map(logging.getLogger, _LOGGERS)}
    for logger in levels:
        logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)

"""Asking a server for its tools, through the official SDK. No tool is ever called."""

import logging
import os
import tempfile
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from typing import IO, Any, NamedTuple, TextIO, cast

import anyio
import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, MCPError, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import METHOD_NOT_FOUND, UNSUPPORTED_PROTOCOL_VERSION
from pydantic import ValidationError

from apizoo.errors import InputError
from apizoo.mcp_servers.address import TOKEN_VARIABLE, Address

_TIMEOUT_VARIABLE = "BENCH_MCP_TIMEOUT"
_SECONDS = 60
_NO_HANDSHAKE = (UNSUPPORTED_PROTOCOL_VERSION, METHOD_NOT_FOUND)
_LOGGERS = ("mcp", "client", "httpx2", "httpcore2")


class Listing(NamedTuple):
    server: str  # the name that it gives itself
    tools: list[dict[str, Any]]


def list_tools(address: Address) -> Listing:
    seconds = _time_limit()
    statuses: list[int] = []
    with tempfile.TemporaryFile("w+", errors="replace") as output, _quiet():
        try:
            # In a thread of its own, since the caller may be in an event loop already, as a notebook is.
            with start_blocking_portal() as portal:
                listing: Listing = portal.call(_list, partial(_transport, address, output, statuses), seconds)
                return listing
        except Exception as error:  # the SDK passes on whatever its transports raise, often in groups
            cause = _cause(_first(error), address, seconds, statuses)
            output.seek(0)
            if lines := [line.strip() for line in output if any(map(str.isalpha, line))]:
                cause += f". Its last output: {address.without_secrets(lines[-1])[:300]}"
            raise InputError(f"the MCP server '{address.label}' did not list its tools: {cause}") from None


async def _list(connect: Callable[[], Any], seconds: float) -> Listing:
    with anyio.fail_after(seconds):
        # The handshake first: older servers crash on the request with which the SDK would ask for a newer protocol.
        try:
            return await _pages(Client(connect(), mode="legacy", cache=None))
        except Exception as error:
            refusal = _first(error)
            if not isinstance(refusal, MCPError) or refusal.code not in _NO_HANDSHAKE:
                raise
        return await _pages(Client(connect(), cache=None))


async def _pages(client: Client) -> Listing:
    tools: list[dict[str, Any]] = []
    cursors: list[str | None] = [None]
    async with client:
        while True:
            page = await client.list_tools(cursor=cursors[-1])
            tools += [tool.model_dump(mode="json", by_alias=True, exclude_unset=True) for tool in page.tools]
            if not page.next_cursor:
                return Listing(client.server_info.name if client.server_info else "", tools)
            if page.next_cursor in cursors:
                raise InputError("its pages go round in a circle")
            cursors.append(page.next_cursor)


@asynccontextmanager
async def _transport(address: Address, output: IO[str], statuses: list[int]) -> AsyncIterator[Any]:
    """The server's standard error goes to `output`, and the status of each HTTP reply to `statuses`."""
    if address.command:
        program, *arguments = address.command
        parameters = StdioServerParameters(command=program, args=arguments, env={**os.environ, **address.variables})
        async with stdio_client(parameters, cast(TextIO, output)) as streams:
            yield streams
        return

    async def note_status(response: httpx2.Response) -> None:
        if response.request.method == "POST":
            statuses.append(response.status_code)

    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    headers = {"Authorization": f"Bearer {token}"} if token else {}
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
        hint = f"; set {TOKEN_VARIABLE} to a token that it takes" if statuses[-1] in (401, 403) else ""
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

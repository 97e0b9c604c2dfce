"""The limit of tokens that one server is sent: what a request asks for, or as much of it as the server allows.

A refused request costs nothing, so the whole limit is tried first, and a reply is paid for once.
"""

import re
from collections.abc import Awaitable, Callable
from dataclasses import replace

from bench.models.protocol import MOST_TOKENS, Reply, Request
from bench.models.server_faults import ServerFault

_LEFT_OUT = 0  # the server then gives what its context has room for
_FEWEST_TOKENS = 256
_SLACK = 16  # tokens by which a reply that fills the context may seem to fall short of it
_LIMIT = re.compile(r"max\w{0,12}tokens|(?:max(?:imum)?|output|completion) tokens", re.I)
_TOO_LARGE = re.compile(r"too (?:large|high|big)|exceed|than|at most|above|range|between|fewer|[<>]", re.I)
_PROMPT = re.compile(r"prompt|input|messages", re.I)
_CONTEXT = re.compile(r"(?:context[ _](?:length|window|size)|max_model_len|must be <=)\D{0,24}(\d{3,8})\b", re.I)
_TOKEN_RATE = re.compile(r"tokens per min|token rate limit", re.I)

Send = Callable[[Request], Awaitable[Reply | ServerFault]]


class ReplyLimit:
    def __init__(self) -> None:
        self._most: int | None = None  # of a reply
        self._context: int | None = None
        self._has_token_rate = False

    async def send(self, request: Request, send: Send) -> Reply | ServerFault:
        if request.scored:
            return await send(request)
        limit, most = self._first(request.max_tokens), None
        while isinstance(result := await send(replace(request, max_tokens=limit)), ServerFault):
            if (lower := self._after(result, limit)) is None:
                return result
            if _is_about_context(result) and (stated := _CONTEXT.search(result.cause)):
                self._context = int(stated[1])
            limit, most = lower, None if _is_about_context(result) else lower  # that room depends on the prompt
        self._most = most or self._most
        if limit == _LEFT_OUT and (room := self._unused_room(result, request.max_tokens)):
            longer = await send(replace(request, max_tokens=room))
            return longer if isinstance(longer, Reply) or longer.kind == "passing" else result
        return result

    def _first(self, asked: int) -> int:
        if (self._context and asked >= self._context) or (self._has_token_rate and asked == MOST_TOKENS):
            return _LEFT_OUT
        return min(asked, self._most or asked)

    def _after(self, fault: ServerFault, limit: int) -> int | None:
        """The limit to try next, if this one may be why the request was refused."""
        if limit < _FEWEST_TOKENS:
            return None
        if _TOKEN_RATE.search(fault.cause):
            # Such a rate is charged each request's whole limit, however short its reply.
            self._has_token_rate = True
            return _LEFT_OUT if fault.status != 429 and limit == MOST_TOKENS else None
        if fault.kind != "too_long" and not (_LIMIT.search(fault.cause) and _TOO_LARGE.search(fault.cause)):
            return None
        said = fault.cause.partition(":")[2]  # after the status
        numbers = (int(each.replace(",", "")) for each in re.findall(r"\b(?:\d{1,3}(?:,\d{3}){1,2}|\d{3,8})\b", said))
        stated = max((each for each in numbers if _FEWEST_TOKENS <= each < limit), default=None)
        if _is_about_context(fault) and (not stated or _PROMPT.search(said)):
            return _LEFT_OUT
        if stated:
            return stated - 1 if "exclusive" in said else stated
        return limit // 2 if limit >= 2 * _FEWEST_TOKENS else None

    def _unused_room(self, reply: Reply, asked: int) -> int | None:
        """The room that there was for a reply that the server's own default has cut off."""
        if reply.finish_reason != "length" or not (self._context and reply.prompt_tokens and reply.completion_tokens):
            return None
        room = min(asked, self._context - reply.prompt_tokens)
        return room if room > reply.completion_tokens + _SLACK else None


def _is_about_context(fault: ServerFault) -> bool:
    return fault.kind == "too_long" or bool(_CONTEXT.search(fault.cause) and _PROMPT.search(fault.cause))

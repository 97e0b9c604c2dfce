"""A GET request, tried again while the server is busy."""

import logging
import re
import time
from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ssl import SSLContext

logger = logging.getLogger(__name__)

USER_AGENT = "api-hallucination-bench"

_TIMEOUT = 30
_ATTEMPTS = 3
_FIRST_DELAY = 0.5
_NOTICEABLE_DELAY = 5
_LONGEST_DELAY = 300  # Hugging Face counts requests in windows of five minutes
_RATE_LIMIT_RESET = re.compile(r";\s*t\s*=\s*(\d{1,9})")


class UnreachableError(Exception):
    """No reply came. The message is the cause, and holds no part of the address."""


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


def is_base_url(url: str) -> bool:
    """Whether it is a web address that a path or a query can be added to."""
    import httpx2

    try:
        parts = httpx2.URL(url)
    except httpx2.InvalidURL:
        return False
    return parts.scheme in ("http", "https") and bool(parts.host) and not re.search(r"[?#\s]", url)


@cache
def tls_context() -> "SSLContext":
    """For every HTTP client, each of which would otherwise read all trusted certificates again."""
    import httpx2

    return httpx2.create_ssl_context()


def get(url: str, size: int, headers: Mapping[str, str] | None = None) -> Response:
    """Reads at most `size` bytes, and follows redirects. A login in `url` goes to its own host and to no other."""
    for attempt in range(1, _ATTEMPTS + 1):
        response = _send(url, size, {"User-Agent": USER_AGENT, **(headers or {})})
        is_busy = response.status == 429 or response.status >= 500
        if not is_busy or attempt == _ATTEMPTS or (delay := _delay(response, attempt)) > _LONGEST_DELAY:
            break
        if delay >= _NOTICEABLE_DELAY:
            logger.warning("Waiting %d s, as a server asks that answered %d.", delay, response.status)
        time.sleep(delay)
    return response


def _delay(response: Response, attempt: int) -> float:
    if (seconds := response.headers.get("Retry-After", "")).isdecimal():
        return float(seconds)
    if response.status == 429 and (reset := _RATE_LIMIT_RESET.search(response.headers.get("RateLimit", ""))):
        return float(reset[1])
    return _FIRST_DELAY * attempt


def _send(url: str, size: int, headers: Mapping[str, str]) -> Response:
    import httpx2

    logging.getLogger("httpx2").setLevel(logging.WARNING)  # it logs each address, whose path may hold a token
    try:
        with httpx2.stream(
            "GET", url, headers=headers, timeout=_TIMEOUT, follow_redirects=True, verify=tls_context()
        ) as reply:
            return Response(reply.status_code, reply.headers, next(reply.iter_bytes(size), b""))
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError) as error:
        # Only a failure to connect is told in the system's own words: others may quote the address.
        raise UnreachableError(str(error) if isinstance(error, httpx2.ConnectError) else type(error).__name__) from None

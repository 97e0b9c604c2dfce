"""GET requests below one address, with few retries and with errors that hold no secret."""

import http.client
import time
import urllib.error
import urllib.request
from base64 import b64encode
from email.message import Message
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from apizoo.errors import InputError

_TIMEOUT = 15
_ATTEMPTS = 3
_FIRST_DELAY = 0.5
_LONGEST_DELAY = 30
_MAX_BYTES = 4 * 2**20


class NoAnswerError(Exception):
    """The service said neither yes nor no. The message goes on from its name, as in "answered 503"."""


class Response(NamedTuple):
    status: int
    headers: Message
    body: bytes  # its start, and only of a success


class Client:
    def __init__(self, url: str) -> None:
        """A user and a password in `url` are sent as basic authentication."""
        try:
            parts = urlsplit(url)
            is_plain = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_plain = False
        if not is_plain or parts.query or parts.fragment or not (url.isascii() and url.isprintable()) or " " in url:
            raise InputError("the address of an index or a hub must look like https://example.org/path, with no query")
        login, _, self.host = parts.netloc.rpartition("@")  # all that is ever shown, since a path may hold a token
        self._base = f"{parts.scheme}://{self.host}{parts.path.rstrip('/')}"
        self._login = login and unquote(f"{parts.username}:{parts.password or ''}")

    def get(self, path: str, accept: str = "*/*", size: int = _MAX_BYTES) -> Response:
        """Follows redirects. Reads at most `size` bytes."""
        for attempt in range(1, _ATTEMPTS + 1):
            response = _send(self._request(path, accept), size)
            wait = response.headers.get("Retry-After", "")
            delay = float(wait) if wait.isdecimal() else _FIRST_DELAY * attempt
            if not (response.status == 429 or response.status >= 500) or attempt == _ATTEMPTS or delay > _LONGEST_DELAY:
                break
            time.sleep(delay)
        return response

    def _request(self, path: str, accept: str) -> urllib.request.Request:
        headers = {"Accept": accept, "User-Agent": "api-hallucination-bench"}
        request = urllib.request.Request(f"{self._base}/{path}", headers=headers)
        if self._login:
            request.add_unredirected_header("Authorization", f"Basic {b64encode(self._login.encode()).decode()}")
        return request


def _send(request: urllib.request.Request, size: int) -> Response:
    try:
        with urllib.request.urlopen(request, timeout=_TIMEOUT) as response:
            return Response(response.status, response.headers, response.read(size))
    except urllib.error.HTTPError as error:
        with error:
            return Response(error.code, error.headers, b"")
    except (OSError, ValueError, http.client.HTTPException) as error:
        cause = getattr(error, "reason", error)
        # Only the system's own words are shown: others may quote the address.
        raise NoAnswerError(f"cannot be reached: {getattr(cause, 'strerror', None) or type(cause).__name__}") from None

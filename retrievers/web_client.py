"""Asking a search service for JSON, with few retries and with errors that hold no secret."""

import http.client
import json
import os
import time
import urllib.error
import urllib.request
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote_plus, urlencode, urlsplit

from retrievers.search import SearchError

_TIMEOUT = 20
_ATTEMPTS = 3
_FIRST_DELAY = 0.5
_LONGEST_DELAY = 30
_MAX_BYTES = 16 * 2**20


class WebClient:
    def __init__(self, url: str, secret: str = "", hints: Mapping[int, str] | None = None) -> None:
        """`hints` say what a status means at this service."""
        try:
            parts = urlsplit(url)
            is_plain = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not parts.username
        except ValueError:
            is_plain = False
        if not is_plain or parts.query or parts.fragment:
            raise SearchError("a search address must look like https://example.org/path, without a user or a query")
        self.url = url
        self._secret = secret
        self._hints = hints or {}

    def get(self, **parameters: str | int) -> dict[str, Any]:
        request = urllib.request.Request(
            f"{self.url}?{urlencode(parameters, errors='replace')}", headers={"User-Agent": _user_agent()}
        )
        try:
            body = json.loads(self._fetch(request))
        except (ValueError, RecursionError):
            body = None
        if not isinstance(body, dict):
            raise self.error("did not answer with a JSON object; is the address right?")
        return body

    def error(self, cause: str) -> SearchError:
        for spelling in filter(None, (self._secret, quote_plus(self._secret))):
            cause = cause.replace(spelling, "[key]")
        return SearchError(f"the search at {self.url} {' '.join(cause.split())[:500]}")

    def _fetch(self, request: urllib.request.Request, attempt: int = 1) -> bytes:
        try:
            with urllib.request.urlopen(request, timeout=_TIMEOUT) as response:
                return bytes(response.read(_MAX_BYTES))
        except urllib.error.HTTPError as error:
            with error:
                status, said, wait = error.code, _message(error), error.headers.get("Retry-After", "")
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise self.error(f"cannot be reached: {getattr(error, 'reason', error)}") from None
        delay = int(wait) if wait.isdecimal() else _FIRST_DELAY * attempt
        if (status == 429 or status >= 500) and attempt < _ATTEMPTS and delay <= _LONGEST_DELAY:
            time.sleep(delay)
            return self._fetch(request, attempt + 1)
        hint = self._hints.get(status, "its quota or rate limit is used up" if status == 429 else "")
        raise self.error(": ".join(filter(None, [f"answered {status}", hint, said])))


def _user_agent() -> str:
    """Wikimedia asks for a way to reach whoever runs the client."""
    contact = " ".join(os.environ.get("BENCH_CONTACT", "").encode("ascii", "ignore").decode().split())
    return f"api-hallucination-bench ({contact or 'a fact-checking client'})"


def _message(error: urllib.error.HTTPError) -> str:
    try:
        said = json.loads(error.read(_MAX_BYTES))["error"]
        return str(said["message"] if isinstance(said, dict) else said)
    except (OSError, http.client.HTTPException, ValueError, KeyError, TypeError, RecursionError):
        return ""

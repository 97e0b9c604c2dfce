"""Asking a search service for JSON."""

import json
import os
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode, urlsplit

from apizoo.io import web
from retrievers import SearchError

_MAX_BYTES = 16 * 2**20


class SearchService:
    def __init__(self, url: str, hints: Mapping[int, str]) -> None:
        """`hints` say what a status means at this service."""
        if not web.is_base_url(url) or "@" in urlsplit(url).netloc:
            raise SearchError("a search address must look like https://example.org/path, without a user or a query")
        self.url = url
        self._hints = {429: "its quota or rate limit is used up", **hints}

    def get(self, **parameters: str | int) -> dict[str, Any]:
        address = f"{self.url}?{urlencode(parameters, errors='replace')}"
        try:
            response = web.get(address, _MAX_BYTES, {"User-Agent": _user_agent()})
        except web.UnreachableError as error:
            raise self.error(f"cannot be reached: {error}") from None
        try:
            body = json.loads(response.body)
        except (ValueError, RecursionError):
            body = None
        if response.status != 200:
            said = body.get("error") if isinstance(body, dict) else None
            parts = [f"answered {response.status}", self._hints.get(response.status), said]
            raise self.error(": ".join(str(part) for part in parts if part))
        if not isinstance(body, dict):
            raise self.error("did not answer with a JSON object; is the address right?")
        return body

    def error(self, cause: str) -> SearchError:
        return SearchError(f"the search at {self.url} {' '.join(cause.split())[:500]}")


def _user_agent() -> str:
    """Wikimedia asks for a way to reach whoever runs the client."""
    contact = " ".join(os.environ.get("BENCH_CONTACT", "").encode("ascii", "ignore").decode().split())
    return f"{web.USER_AGENT} ({contact or 'a fact-checking client'})"

"""Requests below the address of an index or a hub, with errors that hold no secret."""

from urllib.parse import urlsplit

from apizoo.errors import InputError
from apizoo.io import web

_MAX_BYTES = 4 * 2**20


class NoAnswerError(Exception):
    """The service said neither yes nor no. The message goes on from its name, as in "answered 503"."""


class LookupClient:
    def __init__(self, url: str) -> None:
        """A user and a password in `url` are sent as basic authentication."""
        if not web.is_base_url(url):
            raise InputError("the address of an index or a hub must look like https://example.org/path, with no query")
        self.host = urlsplit(url).netloc.rpartition("@")[2]  # all that is ever shown, since a path may hold a token
        self._base = url.rstrip("/")

    def get(self, path: str, accept: str = "*/*", size: int = _MAX_BYTES) -> web.Response:
        try:
            return web.get(f"{self._base}/{path}", size, {"Accept": accept})
        except web.UnreachableError as error:
            raise NoAnswerError(f"cannot be reached: {error}") from None

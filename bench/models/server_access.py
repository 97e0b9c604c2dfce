"""Where a server is, and which key it may be sent."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import openai

from apizoo.io.web import tls_context
from bench.errors import ModelError
from bench.models.spec import default_server
from bench.secrets import redacted


@dataclass(frozen=True)
class ServerAccess:
    url: str
    key: str = field(repr=False)
    key_advice: str  # for when the server refuses the key
    is_openai: bool  # or stands in for it, as OPENAI_BASE_URL

    def client_arguments(self, http_client: Any) -> dict[str, Any]:
        """For either of the `openai` package's clients. `http_client` is its class of HTTP client."""
        parts = urlsplit(self.url)
        query = dict(parse_qsl(parts.query, keep_blank_values=True))
        key = self.key or "none"  # local servers need no key, but the client insists on one
        ambient = _headers_from_environment()
        headers: dict[str, object] = {}
        if not self.is_openai:
            headers = dict.fromkeys(("OpenAI-Organization", "OpenAI-Project", *ambient), openai.Omit())
            headers["Authorization"] = f"Bearer {key}"
        if self.key and "api-version" in query:  # Azure
            headers["api-key"] = key
        # Of all headers, only `Authorization` is kept from another host that a redirect leads to.
        has_other_secrets = headers.get("api-key") == key or (self.is_openai and bool(ambient))
        return {
            "base_url": parts._replace(query="", fragment="").geturl(),
            "api_key": key,
            "default_query": query,
            "default_headers": headers,
            "http_client": http_client(follow_redirects=not has_other_secrets, verify=tls_context()),
        }


def access_to_servers(base_urls: Sequence[str], options: Mapping[str, object]) -> list[ServerAccess]:
    """To these servers, or else to the one that the environment names, or to OpenAI's own."""
    key = str(options.get("api_key") or "").strip()
    if not (base_urls or key or _variable("OPENAI_BASE_URL") or _variable("OPENAI_API_KEY")):
        raise ModelError("the openai backend needs --base-url, or OPENAI_API_KEY for OpenAI's own service")
    return [_access(url, key) for url in base_urls or [default_server()]]


def _access(url: str, key: str) -> ServerAccess:
    try:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("it must look like http://localhost:8000/v1")
    except ValueError as error:
        raise ModelError(f"'{redacted(url)}' is not a server's address: {error}") from None
    # The whole address must match, since a gateway's other paths lead to other providers.
    is_named = url.rstrip("/") == _variable("OPENAI_BASE_URL").rstrip("/")
    is_openai = is_named or (parts.scheme == "https" and f".{parts.hostname}".endswith(".api.openai.com"))
    if key:
        return ServerAccess(url, key, "check the api_key option, which takes the place of BENCH_API_KEY", is_openai)
    if is_openai and (key := _variable("OPENAI_API_KEY")):
        return ServerAccess(url, key, "check OPENAI_API_KEY", is_openai)
    key = _variable("BENCH_API_KEY")
    advice = "check BENCH_API_KEY" if key else "none was sent, so set BENCH_API_KEY"
    return ServerAccess(url, key, f"{advice} (OPENAI_API_KEY goes only to OpenAI, or to OPENAI_BASE_URL)", is_openai)


def _headers_from_environment() -> list[str]:
    """The names of those that the `openai` package would send to any server."""
    return [line.partition(":")[0].strip() for line in _variable("OPENAI_CUSTOM_HEADERS").split("\n") if ":" in line]


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()

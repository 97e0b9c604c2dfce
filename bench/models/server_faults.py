"""What a server's fault means: try again, give up on this request, or stop."""

import json
import random
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, Literal
from urllib.parse import urlsplit

import openai

from bench.models.refused_calls import REFUSED_CALL, quoted_call
from bench.models.server_access import ServerAccess
from bench.models.server_window import OVERLOADED
from bench.secrets import redacted, secret_values

_FIRST_DELAY = 0.2
_LONGEST_DELAY = 4.0
_LONGEST_RATE_LIMIT_DELAY = 30.0
_LONGEST_RETRY_AFTER = 900.0
_LONGEST_MESSAGE = 500
_UNKNOWN_MODEL = re.compile(r"pinned to|(?:unknown|invalid) model|model.{0,200}(?:not found|not exist)", re.I)
_TOO_LONG = re.compile(
    r"context[ _](?:length|window|size)|(?:prompt|input) (?:is )?too (?:long|large)|too many (?:input )?tokens"
    r"|max_model_len|model length|input token count|tokens must be|reduce the length",
    re.I,
)
_FILTERED = re.compile(r"moderation|flagged|content[ _](?:filter|policy|management)|usage polic", re.I)
_BAD_KEY = re.compile(r"API.key not valid|valid API.key|incorrect API.key", re.I)  # some send these as 400
# Not the word "quota": Gemini's rate limits speak of it, and of billing.
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance is too low|billing_hard_limit", re.I)
_OUT_OF_TOKENS = re.compile(r"output limit was reached|max completion tokens reached", re.I)
_TOO_MANY_TOOLS = re.compile(r"tools\W.{0,60}(?:too long|maximum|at most)|(?:too many|maximum number of) tools", re.I)

# The last two are no faults of the request: the model has answered.
Kind = Literal["passing", "unreachable", "too_long", "filtered", "refused", "fatal", "refused_call", "cut_off"]


@dataclass(frozen=True)
class ServerFault:
    kind: Kind
    cause: str  # it holds no secret and no address, so it may be stored
    advice: str = ""
    status: int = 0
    retry_after: float = 0.0
    written: str = ""  # by the model, of a refused call

    @property
    def is_overload(self) -> bool:
        return self.kind == "passing" and self.status in OVERLOADED

    def message(self, url: str = "") -> str:
        place = redacted(url) or "the server"
        if self.kind == "unreachable":
            return f"cannot connect to {place}: {self.cause}"
        return ". ".join(filter(None, [self.advice, f"{place} {self.cause}"]))

    def delay(self, attempt: int) -> float:
        longest = _LONGEST_RATE_LIMIT_DELAY if self.status == 429 and not self.retry_after else _LONGEST_DELAY
        return max(self.retry_after, min(longest, _FIRST_DELAY * 2.0**attempt) * random.uniform(0.5, 1))


class FaultReader:
    """For one server."""

    def __init__(self, access: ServerAccess, options: Mapping[str, object]) -> None:
        url = access.url
        self._key_advice = access.key_advice
        self._secrets = [access.key, *secret_values([url, options])]
        self._places = [
            redacted(each, self._secrets) for each in (url.rstrip("/"), urlsplit(url).netloc.rpartition("@")[2])
        ]

    def quoted(self, said: object, longest: int = _LONGEST_MESSAGE) -> str:
        """Cut only once it is redacted, since half a key would not be found."""
        try:
            text = redacted(str(said), self._secrets)
        except RecursionError:
            return "JSON that nests too deeply"
        for place in self._places:
            text = text.replace(place, "[server]")
        return text[:longest]

    def of_error(self, error: Exception) -> ServerFault:
        if isinstance(error, openai.APIStatusError):
            wait = _retry_after(error.response.headers.get("retry-after", ""))
            return self._of_status(error.status_code, error.body or error.message, wait)
        cause = error.__cause__ or error
        if isinstance(error, openai.APIConnectionError) and type(cause).__name__ in ("ConnectError", "ConnectTimeout"):
            return ServerFault("unreachable", self.quoted(cause) or "timed out")
        if isinstance(error, openai.APITimeoutError | TimeoutError):
            return ServerFault("passing", "did not answer in time")
        return ServerFault("passing", f"failed: {self.quoted(cause) or type(cause).__name__}")

    def of_body(self, body: Any) -> ServerFault:
        """For what came with status 200, and is no completion. OpenRouter sends its late errors so."""
        error = body.get("error") if isinstance(body, dict) else None
        with suppress(KeyError, IndexError, TypeError):
            error = error or body["choices"][0]["error"]
        if isinstance(error, dict):
            status = error.get("code")
            return self._of_status(status if isinstance(status, int) and 400 <= status < 600 else 200, error, 0.0)
        return ServerFault("passing", f"sent no finished chat completion: {self.quoted(body, 200)}")

    def _of_status(self, status: int, body: Any, wait: float) -> ServerFault:
        fields = _error_fields(body)
        said = self.quoted(fields.get("message") or fields.get("detail") or body)
        if isinstance(field := fields.get("param"), str) and field not in said:
            said += f" ({self.quoted(field, 80)})"
        cause = f"answered {status}: {said}"
        # OpenRouter lists the reasons for a moderated prompt in `metadata`.
        signs = " ".join([said, *(self.quoted(fields.get(name)) for name in ("type", "code", "metadata"))])
        if _OUT_OF_TOKENS.search(said):
            return ServerFault("cut_off", cause)
        if REFUSED_CALL.search(signs):
            written = fields.get("failed_generation") or quoted_call(str(fields.get("message") or body))
            return ServerFault(
                "refused_call", cause, written=written if isinstance(written, str) else json.dumps(written)
            )
        if status in (200, 400, 403) and _FILTERED.search(signs):
            return ServerFault("filtered", cause, "the prompt was filtered")
        if status in (401, 403) or (status == 400 and _BAD_KEY.search(said)):
            return ServerFault("fatal", cause, f"the API key was refused; {self._key_advice}")
        if status in (404, 405) or (status in (400, 422) and _UNKNOWN_MODEL.search(said)):
            return ServerFault(
                "fatal", cause, "unknown model or address; check --model, and that --base-url ends in /v1"
            )
        if status == 402 or _NO_CREDIT.search(signs):
            return ServerFault("fatal", cause, "the account has no credit left")
        if status in (200, 408, 409, 429) or status >= 500:
            if wait > _LONGEST_RETRY_AFTER:
                return ServerFault("fatal", cause, f"the server asks for a wait of {wait:.0f} s")
            return ServerFault("passing", cause, status=status, retry_after=wait)
        if _TOO_MANY_TOOLS.search(said):
            return ServerFault(
                "refused", cause, "the server takes fewer tools; choose a --retriever, or go without --tools"
            )
        return ServerFault("too_long" if _TOO_LONG.search(signs) else "refused", cause)


def _error_fields(body: Any) -> dict[str, Any]:
    """Where OpenRouter wraps a provider's error, the provider's own fields take the place of its."""
    if isinstance(body, list) and body:  # as Gemini sends it
        body = body[0]
    if not isinstance(body, dict):
        return {}
    fields: dict[str, Any] = body["error"] if isinstance(body.get("error"), dict) else body
    if not isinstance(metadata := fields.get("metadata"), dict) or not (raw := metadata.get("raw")):
        return fields
    with suppress(ValueError, TypeError, RecursionError):
        raw = json.loads(raw)
    return {**fields, "message": raw, **_error_fields(raw)}


def _retry_after(header: str) -> float:
    """The header holds seconds or a date."""
    with suppress(ValueError):
        return max(0.0, float(header))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    return 0.0

"""What a server's fault means: try again, give up on this request, or stop."""

import os
import random
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Literal
from urllib.parse import urlsplit

import openai

_FIRST_DELAY = 0.2
_LONGEST_DELAY = 4.0
_LONGEST_RATE_LIMIT_DELAY = 30.0
_LONGEST_RETRY_AFTER = 900.0
_UNKNOWN_MODEL = re.compile(r"pinned to|(?:unknown|invalid) model|model.{0,200}(?:not found|not exist)", re.I)
_TOO_LONG = re.compile(r"context|too long|too many tokens", re.I)


@dataclass(frozen=True)
class Fault:
    kind: Literal["passing", "unreachable", "too_long", "refused", "fatal"]
    message: str
    rate_limited: bool = False
    retry_after: float = 0.0

    def delay(self, attempt: int) -> float:
        longest = _LONGEST_RATE_LIMIT_DELAY if self.rate_limited and not self.retry_after else _LONGEST_DELAY
        return max(self.retry_after, min(longest, _FIRST_DELAY * 2.0**attempt) * random.uniform(0.5, 1))


def without_secrets(text: str) -> str:
    """Servers echo keys in their errors, and addresses may hold passwords."""
    key = os.environ.get("OPENAI_API_KEY", "").strip()
    return re.sub(r"(?<=://)[^/@\s]+@", "", text.replace(key, "[key]") if len(key) > 3 else text)


def check_address(url: str) -> None:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("it must look like http://localhost:8000/v1")


def classify(error: Exception, url: str) -> Fault:
    place = without_secrets(url)
    if isinstance(error, openai.APIStatusError):
        return _status_fault(error, place)
    cause = error.__cause__ or error
    if type(cause).__name__ in ("ConnectError", "ConnectTimeout"):
        return Fault("unreachable", f"cannot connect to {place}: {without_secrets(str(cause)) or 'timed out'}")
    if isinstance(error, openai.APITimeoutError):
        return Fault("passing", f"{place} did not answer in time")
    return Fault("passing", f"{place}: {without_secrets(str(cause)) or type(cause).__name__}")


def _status_fault(error: openai.APIStatusError, place: str) -> Fault:
    status, body = error.status_code, error.body
    said = (body.get("message") or body.get("detail") or body) if isinstance(body, dict) else body
    message = f"{place} answered {status}: {without_secrets(str(said or error.message))[:500]}"
    if status in (401, 403):
        return Fault("fatal", f"the API key was refused; check OPENAI_API_KEY. {message}")
    if status in (404, 405) or (status in (400, 422) and _UNKNOWN_MODEL.search(message)):
        return Fault("fatal", f"unknown model or address; check --model, and that --base-url ends in /v1. {message}")
    if status == 402 or error.code == "insufficient_quota":
        return Fault("fatal", message)
    if status in (408, 409, 429) or status >= 500:
        wait = _retry_after(error.response.headers.get("retry-after", ""))
        if wait > _LONGEST_RETRY_AFTER:
            return Fault("fatal", f"the server asks for a wait of {wait:.0f} s. {message}")
        return Fault("passing", message, status == 429, wait)
    return Fault("too_long" if _TOO_LONG.search(message) else "refused", message)


def _retry_after(header: str) -> float:
    """The header holds seconds or a date."""
    with suppress(ValueError):
        return max(0.0, float(header))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    return 0.0

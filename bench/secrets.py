"""Keeping keys and tokens out of every file and message."""

import json
import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

KEY_VARIABLE = "OPENAI_API_KEY"

_SECRET_NAME = re.compile(
    r"^token$|(?:hf|hub|auth|access|api|bearer|session|refresh|security)_?token$"
    r"|(?:^|api|secret|access|private|subscription|license)_?key$|secret|password|authorization|credential|cookie"
)
_USER_IN_URL = re.compile(r"(?<=://)[^/@\s]+@")
_PASSWORD_IN_URL = re.compile(r"://[^/@\s:]*:([^/@\s]+)@")
_OPTION = re.compile(r"(?s)((?:--engine-option=)?)([\w-]+)=(.*)")
_HIDDEN = "SECRET"


def _is_secret(name: object) -> bool:
    return bool(_SECRET_NAME.search(str(name).strip().lower().replace("-", "_")))


def without_secrets(value: Any) -> Any:
    """Engine options, at any depth, without those that only prove who is asking."""
    if isinstance(value, dict):
        return {name: without_secrets(each) for name, each in value.items() if not _is_secret(name)}
    if isinstance(value, list):
        return [*map(without_secrets, value)]
    if not isinstance(value, str):
        return value
    return _HIDDEN if _holds_secret_name(value) else _USER_IN_URL.sub("", value)


def secret_values(value: Any, *, is_secret: bool = False) -> Iterator[str]:
    """The keys and passwords in engine options or in an address."""
    if isinstance(value, Mapping):
        for name, each in value.items():
            yield from secret_values(each, is_secret=is_secret or _is_secret(name))
    elif isinstance(value, list):
        for each in value:
            yield from secret_values(each, is_secret=is_secret)
    elif is_secret and type(value) in (str, int):
        yield from str(value).split()[-1:]  # a server echoes a token without its `Bearer`
    elif isinstance(value, str):
        yield from _PASSWORD_IN_URL.findall(value)


def redacted(text: str, secrets: Iterable[str] = ()) -> str:
    """Without these secrets, the environment's key, or the users in addresses. Servers echo keys in their errors."""
    text = _USER_IN_URL.sub("", text)
    for secret in sorted({*secrets, os.environ.get(KEY_VARIABLE, "").strip()}, key=len, reverse=True):
        text = text.replace(secret, "[key]") if len(secret) > 3 else text
    return text


def command_without_secrets(command: str | None) -> str | None:
    if not command:
        return command
    try:
        words = shlex.split(command)
    except ValueError:  # a caller of the Python API may give any text
        words = command.split()
    cleaned = [*map(_word_without_secrets, words)]
    return command if cleaned == words else shlex.join(cleaned)


def _word_without_secrets(word: str) -> str:
    if option := _OPTION.fullmatch(word):
        flag, name, text = option.groups()
        if _is_secret(name):
            return f"{flag}{name}={_HIDDEN}"
        try:
            value = json.loads(text)
        except ValueError:
            return f"{flag}{name}={without_secrets(text)}"
        return word if (cleaned := without_secrets(value)) == value else f"{flag}{name}={json.dumps(cleaned)}"
    return _USER_IN_URL.sub("", word)


def _holds_secret_name(text: str) -> bool:
    """An object that is no valid JSON is passed on as text, keys and all."""
    return text.startswith("{") and any(map(_is_secret, re.findall(r"""([\w-]+)['"]?\s*:""", text)))

"""Keeping keys and tokens out of every file of a run."""

import json
import re
import shlex
from typing import Any

_SECRET_NAME = re.compile(
    r"^token$|(?:hf|hub|auth|access|api|bearer|session|refresh|security)_?token$"
    r"|(?:^|api|secret|access|private|subscription|license)_?key$|secret|password|authorization|credential|cookie"
)
_USER_IN_URL = re.compile(r"(?<=://)[^/@\s]+@")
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

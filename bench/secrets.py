"""Keeping keys out of the engine options and the command that a run stores. Keys in text are `apizoo.io.secrets`'."""

import json
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from typing import Any, TypeVar

from apizoo.io.secrets import (
    has_stand_in,
    is_issued_key,
    keys_shown_by,
    masked,
    masked_each,
    names_a_key,
    redacted,
    remember_secrets,
    restored,
)
from apizoo.model import Catalog, Task, digest

__all__ = [
    "command_without_secrets",
    "keep_secret",
    "keys_shown_by",
    "masked",
    "masked_each",
    "redacted",
    "restored",
    "secret_values",
    "with_task_keys",
    "without_named_secrets",
    "without_secrets",
]

_Record = TypeVar("_Record", bound=Mapping[str, Any])

# Journals are keyed by the options that this leaves, so it must not change.
_SECRET_NAME = re.compile(
    r"^token$|(?:hf|hub|auth|access|api|bearer|session|refresh|security)_?token$"
    r"|(?:^|api|secret|access|private|subscription|license)_?key$|secret|password|authorization|credential|cookie"
)
_SECRET_WORD = re.compile(r"(?:^|_)(?:auth\w*|pass|pwd|pat|sas|sig|signature|keys)(?:_|$)")
_SETTING_NAME = re.compile(
    r"revision|model|tokenizer|adapter|lora|template|parser|dtype|quantization|device|architectures|_(?:dir|path)$"
    r"|format|schema|grammar|guided|structured|stop|_token$|version|beta|backend|implementation|cache_key|tool"
)
_CREDENTIALS = re.compile(r"(?i)(?:bearer|basic|token) +\S+")
_UNLIKE_A_WORD = re.compile(r"(?<![^\W_])(?=[a-zA-Z]*\d)(?=\d*[a-zA-Z])[^\W_]{8}|[^\W_]{20}")
_USER_IN_URL = re.compile(r"(?<=://)[^/@\s]+@")
_PASSWORD_IN_URL = re.compile(r"://[^/@\s:]*:([^/@\s]+)@")
_PARAMETER_IN_URL = re.compile(r"[?&]([\w-]+)=([^&#\s]+)")
_OPTION = re.compile(r"(?s)((?:--engine-option=)?)([\w.-]+)=(.*)")
_HIDDEN = "SECRET"


def _plain(name: object) -> str:
    return str(name).strip().lower().replace("-", "_")


def _is_secret(name: object, value: object) -> bool:
    if _SECRET_NAME.search(_plain(name)):
        return True
    if not isinstance(value, str):
        return False
    if names_a_key(str(name)) or _SECRET_WORD.search(_plain(name)) or _CREDENTIALS.fullmatch(value):
        return True
    return is_issued_key(value)


def without_secrets(value: Any, *, is_setting: bool = False) -> Any:
    """Engine options, at any depth, without those that only prove who is asking.

    Under a name that is not known, what may be a key gives way to a short hash, so that a change is still seen.
    """
    if isinstance(value, dict):
        return {
            name: without_secrets(each, is_setting=is_setting or bool(_SETTING_NAME.search(_plain(name))))
            for name, each in value.items()
            if not _is_secret(name, each)
        }
    if isinstance(value, list):
        return [without_secrets(each, is_setting=is_setting) for each in value]
    if not isinstance(value, str):
        return value
    text = without_named_secrets(value)
    if not is_setting and _UNLIKE_A_WORD.search(text):
        return f"{_HIDDEN}-{digest(text)[:4]}"
    return masked(text)


def without_named_secrets(value: Any) -> Any:
    """The options as earlier journals name them."""
    if isinstance(value, dict):
        kept = (name for name in value if not _SECRET_NAME.search(_plain(name)))
        return {name: without_named_secrets(value[name]) for name in kept}
    if isinstance(value, list):
        return [*map(without_named_secrets, value)]
    if not isinstance(value, str):
        return value
    return _HIDDEN if _holds_secret_name(value) else _USER_IN_URL.sub("", value)


def _holds_secret_name(text: str) -> bool:
    """An object that is no valid JSON is passed on as text, keys and all."""
    names = re.findall(r"""([\w-]+)['"]?\s*:""", text) if text.startswith("{") else []
    return any(_SECRET_NAME.search(_plain(name)) for name in names)


def secret_values(value: Any, *, is_secret: bool = False, is_setting: bool = False) -> Iterator[str]:
    """The keys and passwords in engine options or in an address."""
    if isinstance(value, Mapping):
        for name, each in value.items():
            is_known = is_setting or bool(_SETTING_NAME.search(_plain(name)))
            yield from secret_values(each, is_secret=is_secret or _is_secret(name, each), is_setting=is_known)
    elif isinstance(value, list):
        for each in value:
            yield from secret_values(each, is_secret=is_secret, is_setting=is_setting)
    elif is_secret and type(value) in (str, int):
        yield from str(value).split()[-1:]  # a server echoes a token without its `Bearer`
    elif isinstance(value, str):
        yield from _PASSWORD_IN_URL.findall(value)
        yield from (each for name, each in _PARAMETER_IN_URL.findall(value) if _is_secret(name, each))
        if not is_setting and re.fullmatch(r"[\w+=-]+", value) and _UNLIKE_A_WORD.search(value):
            yield value


def keep_secret(options: Mapping[str, Any], urls: Iterable[str] = ()) -> None:
    """A server may repeat its keys in an answer."""
    remember_secrets(secret_values([options, *urls]))


def with_task_keys(sample: _Record, task: Task, catalog: Catalog) -> _Record:
    """A stored sample as it was judged: a key that its task or its APIs hold may be the very value that is wanted."""
    if not has_stand_in([sample.get(name) for name in ("question", "response", "tool_calls", "rounds")]):
        return sample
    apis = (catalog.by_id.get(finding["api"]) for finding in sample["findings"])
    return restored(sample, [asdict(task), *(asdict(api) for api in apis if api)])


def command_without_secrets(command: str | None) -> str | None:
    if not command:
        return command
    try:
        words = shlex.split(command)
    except ValueError:  # a caller of the Python API may give any text
        words = command.split()
    cleaned = masked([*map(_word_without_secrets, words)])
    return command if cleaned == words else shlex.join(cleaned)


def _word_without_secrets(word: str) -> str:
    if not (option := _OPTION.fullmatch(word)) or option[2].startswith("--"):
        return _USER_IN_URL.sub("", word)
    flag, name, text = option.groups()
    try:
        value = json.loads(text)
    except ValueError:
        value = text
    cleaned = without_secrets({name: value}).get(name, _HIDDEN)
    if cleaned == value:
        return word
    return f"{flag}{name}={cleaned if isinstance(cleaned, str) else json.dumps(cleaned)}"

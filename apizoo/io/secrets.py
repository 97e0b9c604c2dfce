"""Finding keys in text, and hiding them: behind a mark in a message, and behind a stand-in in a stored record.

A stand-in has its key's length, public prefix and kinds of character, so an answer fits the same schemas with it, and
its findings keep their columns.
"""

import hashlib
import json
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, TypeVar, cast

import orjson

_Value = TypeVar("_Value")
_Record = TypeVar("_Record", bound=Mapping[str, Any])

# Each issuer's public prefix, and what follows it.
_ISSUED = (
    (r"sk-(?:proj|svcacct|admin|ant-[a-z]+\d*|or-v\d)-", r"[\w-]{20,}"),  # OpenAI, Anthropic, OpenRouter
    (r"(?:sk|xai|pplx|csk|nvapi|tvly|pa|fc)-", r"(?=[\w-]*?[^\W_]{16})[\w-]{20,}"),  # other hosts of models and search
    (r"(?:gsk|hf|api_org|r8|fw|tgp_v1|pcsk|lsv2_[ps][tk]|jina)_", r"(?=\w*?[^\W_]{20})\w+"),
    (r"gh[pousr]_|github_pat_|npm_|do[opr]_v1_|shp(?:at|ca|pa|ss)_|ntn_|lin_api_|whsec_", r"(?=\w*?[^\W_]{20})\w+"),
    (r"gl(?:pat|rt|dt|ptt)-|pypi-AgE|dckr_pat_|GOCSPX-|ya29\.|hvs\.|ATATT3", r"[\w-]{20,}"),
    (r"[sr]k_(?:live|test|prod)_", r"[^\W_]{16,}"),  # Stripe
    (r"xox[abeoprs]-|xapp-", r"\d[\w-]{16,}"),  # Slack
    (r"hooks\.slack\.com/services/", r"\w+/\w+/\w{20,}"),
    (r"AKIA|ASIA", r"[A-Z0-9]{16}\b"),  # AWS
    (r"AIza", r"[\w-]{30,}"),  # Google
    (r"SG\.", r"[\w-]{20,}\.[\w-]{20,}"),  # SendGrid
    (r"dapi", r"[0-9a-f]{32}"),  # Databricks
    (r"eyJ", r"[\w-]{13,}\.[\w-]{10,}\.[\w-]{10,}"),  # a signed JSON web token
)
_PREFIX = re.compile("|".join(prefix for prefix, _ in _ISSUED))
_ISSUED_KEY = re.compile(
    r"(?:(?<![^\W_])|(?<=\\[nrt])|(?<=%[23][0D]))(" + "|".join(f"(?:{prefix}){rest}" for prefix, rest in _ISSUED) + ")",
    re.ASCII,
)
_PRIVATE_KEY = re.compile(r"PRIVATE KEY(?: BLOCK)?-----((?:[\w+/=\s]|\\+[nr]){40,})", re.ASCII)
_LINE_OF_KEY = re.compile(r"(?<!\\)[\w+/]{16,}|(?<=\\[nr])[\w+/]{16,}")
_IN_URL = re.compile(r"://[^/@\s:\"']*:([^/@\s\"'{}<>$]{4,})@|[?&](?:key|sig|signature|code)=([\w%.+/-]{16,})")
_USER_IN_URL = re.compile(r"(?<=://)[^/@\s\"']+@")
_AFTER_SCHEME = re.compile(r"\b(?:[Bb]earer|Basic|Token) +([\w.~+/-]{16,}+=*)", re.ASCII)
_ASSIGNED = re.compile(
    r"""(?<![\w-])([\w-]++)[\\"'\]]*+(?: *[:=] *\\*["']([^\s"'\\]{8,}+)|(?:=|: ?)([\w.~+/-]{16,}+=*+)(?![(\[]))"""
)

_PASSWORD_NAME = re.compile(r"(?:passw(?:or)?d|passphrase)$")
_KEY_NAME = re.compile(r"(?:.key|token|secret|credentials?|authorization|auth|cookie|jwt|bearer)$")
_ID_NAME = re.compile(
    r"(?:page|pagination|next|continuation|cursor|sync|resume|idempotency|cache|partition|sort|range|hash|row|primary"
    r"|foreign|object|s3|file|public|issue|project|dedup|routing|shard|unique|lookup|[be]os|eot|pad|unk|sep|cls|mask"
    r"|stop|start|end|image|model)(?:key|token)$"
)
_VARIABLE_NAME = re.compile(r"(?:KEY|TOKEN|SECRET|PASSW(?:OR)?D|CREDENTIALS?|_PAT)(?![A-Z])", re.IGNORECASE)
_MIXED = re.compile(r"(?<![^\W_])(?!0x)(?=[a-zA-Z]*\d)(?=\d*[a-zA-Z])[^\W_]{12,}")
_CAMEL_CASE = re.compile(r"(?:[A-Z]++\d?+(?:[a-z]{2,}+\d?+)?+)++")
_PASSWORD = re.compile(r"(?![$%])(?=.*[a-zA-Z])(?=.*[\d!@#%^&])[^<>{}]{8,}")
_STAND_IN = re.compile(r"[xzXZ01\W_]*|[efEF01\W_]*")
_MAY_BE_STAND_IN = re.compile(r"[xzXZ][xzXZ01!_./+=%-]{3}|[01!]{3}[xzXZ]|(?=[01]*[efEF])[efEF01]{8}")
_WORDS = (re.compile(r"""[^\s"'\\]+"""), re.compile(r"[\w-]+"))
_HEXADECIMAL = re.compile(r"[0-9a-fA-F-]+")

_SIGNS_OF_KEY = "key token secret pass credential auth cookie jwt bearer basic sig= signature= code= @".split()
_FROM_THE_ANSWER = frozenset(["findings", "call", "api", "invented", "suggestions"])
_SHORTEST = 8
_LONG = 16  # no issued key is shorter
_TELLING = 12  # so many characters of a key are hidden even where the rest was cut off
_WORD_BYTES = bytes(b"w"[0] if re.match(rb"[\w.+/-]", bytes([code])) else b" "[0] for code in range(256))
_LONG_WORD = b"w" * _LONG

_given: set[str] = set()


def remember_secrets(secrets: Iterable[str]) -> None:
    """From now on these are hidden wherever they stand, whatever they look like."""
    _given.update(secrets)


def names_a_key(name: str) -> bool:
    plain = re.sub(r"[\W_]", "", name.lower())
    return bool(_PASSWORD_NAME.search(plain) or (_KEY_NAME.search(plain) and not _ID_NAME.search(plain)))


def is_issued_key(text: str) -> bool:
    return bool(_ISSUED_KEY.fullmatch(text))


def redacted(text: str, secrets: Iterable[str] = ()) -> str:
    """A message with `[key]` for each key and each of `secrets`, and without the users in addresses."""
    text = _USER_IN_URL.sub("", text)
    found = {*secrets, *_keys_in(text, _known_keys())}
    for secret in sorted(found, key=len, reverse=True):
        if len(secret) > 3:
            text = text.replace(secret, "[key]")
    return text


def masked(value: _Value, keys: Iterable[str] = ()) -> _Value:
    """JSON-like data with a stand-in for each key, and for each of `keys`. It is `value` itself if that holds none."""
    return _masked(value, [*_known_keys(), *keys])


def keys_shown_by(value: object) -> set[str]:
    """Those that their name or their place gives away there. Elsewhere they may stand with no such sign."""
    long = ((name, text) for name, text in _texts(value) if len(text) >= _SHORTEST)
    return _keys_in([{name: text} for name, text in long if _has_sign_of_key(f"{name} {text}".lower())], ())


def _has_sign_of_key(text: str) -> bool:
    return any(map(text.__contains__, _SIGNS_OF_KEY))


def masked_each(records: Iterable[_Record]) -> Iterator[_Record]:
    known = _known_keys()
    for record in records:
        # A judged answer is mostly findings, which hold no key that the answer lacks.
        sources = [each for name, each in record.items() if each and name not in _FROM_THE_ANSWER]
        yield _masked(record, known) if "response" not in record or _may_hold_key(sources, known) else record


def has_stand_in(value: object) -> bool:
    return any(_MAY_BE_STAND_IN.search(text) for _, text in _texts(value))


def restored(value: _Value, source: object) -> _Value:
    """`value` with each key that `source` holds in the place of its stand-in."""
    if not has_stand_in(value):
        return value
    # Only the record that was masked may have shown that a word is a key.
    words = {word for _, text in _texts(source) for pattern in _WORDS for word in pattern.findall(text)}
    keys = {*filter(_is_password, words), *_keys_in(source, _known_keys())}
    originals = {_stand_in(key): key for key in sorted(keys)}
    return cast(_Value, _changed(value, lambda text: _replaced(text, originals)))


def _masked(value: _Value, known: Collection[str]) -> _Value:
    if not (keys := _keys_in(value, known)):
        return value
    stand_ins = {key: _stand_in(key) for key in keys}
    return cast(_Value, _changed(value, lambda text: _without_cut_keys(_replaced(text, stand_ins), stand_ins)))


def _known_keys() -> list[str]:
    """Those of options and of the environment. A word such as `EMPTY` or `ollama` only fills a key's place."""
    values = (os.environ[name].strip() for name in os.environ if _is_key_variable(name))
    return [
        value
        for value in {*_given, *values}
        if (len(value) >= _LONG or _is_password(value)) and not value.startswith(("/", "~", "./", "http:", "https:"))
    ]


@lru_cache(maxsize=1024)
def _is_key_variable(name: str) -> bool:
    is_of_an_id = _ID_NAME.search(name.lower().replace("_", ""))
    return bool(_VARIABLE_NAME.search(name)) and not is_of_an_id and not name.endswith(("_FILE", "_NAME", "_URL"))


def _looks_random(text: str) -> bool:
    """It mixes letters and digits, and not as `Wav2Vec2Model` does."""
    words = _MIXED.findall(text)
    return any(word.isupper() or sum(map(str.isdigit, word)) > 2 or not _CAMEL_CASE.fullmatch(word) for word in words)


def _is_password(text: str) -> bool:
    """Not a word, a number or a placeholder."""
    return bool(_PASSWORD.fullmatch(text))


def _keys_in(value: object, known: Collection[str]) -> set[str]:
    if not _may_hold_key(value, known):
        return set()
    keys: set[str] = set()
    for name, text in {*_texts(value)}:
        if len(text) < _SHORTEST or not _may_hold_key([name, text], known):
            continue
        keys.update(key for key in known if key in text)
        keys.update(key for key in _found_in(name, text) if not _STAND_IN.fullmatch(key, _public_length(key)))
    return keys


def _may_hold_key(value: object, known: Collection[str]) -> bool:
    """Nearly no record does, and this shows it at a small part of the cost of searching."""
    try:
        data = orjson.dumps(value)
    except orjson.JSONEncodeError:  # a lone surrogate, or a huge number
        data = json.dumps(value, default=str).encode()
    if b"assw" in data or b"ASSW" in data or b"assphrase" in data or (b"@" in data and b"://" in data):
        return True
    for key in known:
        if _as_in_json(key) in data:
            return True
    shape, end = data.translate(_WORD_BYTES) + b" ", 0
    while (start := shape.find(_LONG_WORD, end)) >= 0:
        end = shape.find(b" ", start)
        if _may_be_key(data[start:end]):
            return True
    return False


@lru_cache(maxsize=256)
def _as_in_json(key: str) -> bytes:
    return json.dumps(key, ensure_ascii=False)[1:-1].encode(errors="replace")


@lru_cache(maxsize=8192)
def _may_be_key(word: bytes) -> bool:
    text = word.decode()
    return bool(_looks_random(text) or _ISSUED_KEY.search(text) or _ISSUED_KEY.match(text[1:]))


def _found_in(name: str, text: str) -> Iterator[str]:
    yield from _ISSUED_KEY.findall(text)
    yield from (key for key in _AFTER_SCHEME.findall(text) if _looks_random(key))
    for password, parameter in _IN_URL.findall(text):
        if _is_password(password) or len(password) >= _LONG or _looks_random(parameter):
            yield password or parameter
    for lines in _PRIVATE_KEY.findall(text):
        yield from _LINE_OF_KEY.findall(lines)
    for label, quoted, bare in [(name, text, ""), *_ASSIGNED.findall(text)]:
        if _is_named_key(label, quoted or bare):
            yield quoted or bare


def _is_named_key(name: str, text: str) -> bool:
    if not names_a_key(name) or not re.fullmatch(r"""[^\s"'\\]+""", text):
        return False
    if _PASSWORD_NAME.search(name.lower()):
        return _is_password(text)
    return len(text) >= _LONG and _looks_random(text) and "://" not in text


def _public_length(key: str) -> int:
    prefix = _PREFIX.match(key)
    return prefix.end() if prefix else 0


def _stand_in(key: str) -> str:
    """A few bits of a hash keep keys apart. A password gets too few to test a guess with."""
    public = _public_length(key)
    letters = "ef" if _HEXADECIMAL.fullmatch(key, public) else "xz"
    digest = hashlib.sha256(key.encode(errors="replace")).digest()
    bits = int.from_bytes(digest[:2]) if len(key) >= _LONG else digest[0] % 16
    shown = [key[:public]]
    for place, character in enumerate(key[public:]):
        bit = bits >> place & 1
        if character.isdigit():
            shown.append(str(bit))
        elif character.isalpha():
            shown.append(letters[bit].upper() if character.isupper() else letters[bit])
        else:
            shown.append(character if character in "-_./+=% " else "!")
    return "".join(shown)


def _replaced(text: str, replacements: Mapping[str, str]) -> str:
    for old in sorted(replacements, key=lambda each: (-len(each), each)):
        text = text.replace(old, replacements[old])
    return text


def _without_cut_keys(text: str, stand_ins: Mapping[str, str]) -> str:
    """An explanation may quote only the start of a value."""
    for key, stand_in in sorted(stand_ins.items()):
        head, position = key[: _public_length(key) + _TELLING], 0
        while len(key) >= _LONG and (start := text.find(head, position)) >= 0:
            length = len(os.path.commonprefix([key, text[start : start + len(key)]]))  # noqa: RUF071 (no paths)
            position = start + length
            text = text[:start] + stand_in[:length] + text[position:]
    return text


def _texts(value: object) -> Iterator[tuple[str, str]]:
    """Each text in it, with the name that it stands under."""
    pending = [("", value)]
    while pending:
        name, each = pending.pop()
        if isinstance(each, str):
            yield name, each
        elif isinstance(each, dict):
            pending += [pair for key, member in each.items() for pair in (("", key), (str(key), member))]
        elif isinstance(each, list | tuple):
            pending += [(name, member) for member in each]


def _changed(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {_changed(name, change): _changed(each, change) for name, each in value.items()}
    if isinstance(value, list):
        return [_changed(each, change) for each in value]
    if isinstance(value, tuple):
        return tuple(_changed(each, change) for each in value)
    return value

"""The HTTP request that a call makes, whether with `requests`, `httpx`, `curl` or as `GET /path`."""

import json
import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl

from apizoo.calls.call import HOLE, Call, Opaque, Partial, Symbol, Value
from apizoo.calls.commands import HTTP_METHODS
from apizoo.calls.reading import read_value
from apizoo.calls.syntax import STRING

SESSIONS = ("requests.Session", "requests.session", "httpx.Client", "httpx.AsyncClient")

_CLIENT = re.compile(r"(?:requests(?:\.[Ss]ession\(\))?|httpx(?:\.(?:Async)?Client\(\))?)\.(\w+)")
_PLACEHOLDER = re.compile(r"\{\{[^{}]*\}\}|\$?\{[^{}\"]*\}|<[^<>]*>|\$[A-Z_][A-Z0-9_]*|(?<=/):[A-Za-z_]\w*")
_UNQUOTED_PLACEHOLDER = re.compile(rf"(?={STRING})(?:{STRING})|(\{{\{{[^{{}}\"]*\}}\}}|<[^<>\"]*>|\$\{{?\w+\}}?)")
_CURL_DATA = ("-d", "--data", "--data-raw", "--data-binary", "--data-ascii", "--data-urlencode", "--json")
_CURL_FORM = ("-F", "--form", "--form-string")
_CURL_TAKES_VALUE = frozenset(
    "-X --request --url --url-query -H --header -u --user -o --output -A --user-agent -b --cookie -c "
    "--cookie-jar -e --referer -m --max-time --connect-timeout -w --write-out -x --proxy -T --upload-file "
    "--cacert -E --cert --key --retry --oauth2-bearer -D --dump-header --resolve".split()
).union(_CURL_DATA, _CURL_FORM)


@dataclass(slots=True)
class HttpRequest:
    method: str | None  # None where the answer leaves it to a variable
    url: str  # without its query; HOLE stands for what the answer leaves open
    query: dict[str, Value] = field(default_factory=dict)
    body: Value = None
    body_is_form: bool = False  # a form's values are all text, as a query's are
    query_is_whole: bool = True


def is_client_call(callee: str) -> bool:
    return bool(_CLIENT.fullmatch(callee))


def read_request(call: Call) -> HttpRequest | None:
    if call.origin == "command":
        words = [str(word) for word in call.args]
        if call.callee == "curl":
            return _from_curl(words)
        return (
            _request(call.callee, words[0], *_text_body(words[1:])) if call.callee in HTTP_METHODS and words else None
        )
    client = _CLIENT.fullmatch(call.callee)
    if not client or (verb := client.group(1).upper()) not in (*HTTP_METHODS, "REQUEST", "STREAM"):
        return None
    names = ["url", "params"] if verb == "GET" else ["url", "data", "json"]
    given = dict(zip(names if verb in HTTP_METHODS else ["method", "url"], call.args, strict=False)) | call.keywords
    method = verb if verb in HTTP_METHODS else given.get("method")
    url = _text(given.get("url"))
    if call.receiver and "base_url" in call.receiver.keywords and "://" not in url:
        url = _text(call.receiver.keywords["base_url"]).rstrip("/") + "/" + url.lstrip("/")
    request = _request(method.upper() if isinstance(method, str) else None, url, *_python_body(given))
    parameters = _pairs(given.get("params"))
    request.query |= parameters or {}
    request.query_is_whole &= parameters is not None and not call.unpacks
    if call.unpacks and request.body is None:
        request.body = Opaque()
    return request


def _request(method: str | None, url: str, body: Value, body_is_form: bool) -> HttpRequest:
    url, _, query = _PLACEHOLDER.sub(HOLE, url.strip()).partition("#")[0].partition("?")
    pairs = _read_pairs(query)
    whole = not any(HOLE in name for name in pairs)
    return HttpRequest(method, url, {k: v for k, v in pairs.items() if HOLE not in k}, body, body_is_form, whole)


def _text(value: Value) -> str:
    if isinstance(value, Call) and value.callee.endswith("urljoin") and len(value.args) == 2:
        return _text(value.args[0]).rstrip("/") + "/" + _text(value.args[1]).lstrip("/")
    return value if isinstance(value, str) else value.text if isinstance(value, Partial) else HOLE


def _read_pairs(text: str) -> dict[str, Value]:
    pairs: dict[str, Value] = {}
    for name, written in parse_qsl(text, keep_blank_values=True):
        _add_pair(pairs, name, Symbol(name) if HOLE in written or written.startswith("@") else written)
    return pairs


def _add_pair(pairs: dict[str, Value], name: str, value: Value) -> None:
    earlier = pairs.get(name)
    if isinstance(earlier, list):
        earlier.append(value)
    else:
        pairs[name] = value if earlier is None else [earlier, value]


def _pairs(value: Value) -> dict[str, Value] | None:
    """Query or form fields, in any form that the clients take. None if they cannot be known."""
    if isinstance(value, Call) and value.callee == "dict" and not value.args and not value.unpacks:
        value = value.keywords
    if value is None or isinstance(value, dict):
        return {str(name): item for name, item in (value or {}).items()}
    if isinstance(value, str):
        return _read_pairs(value)
    if not isinstance(value, list) or not all(isinstance(pair, list) and len(pair) == 2 for pair in value):
        return None
    pairs: dict[str, Value] = {}
    for name, item in value:
        _add_pair(pairs, str(name), item)
    return pairs


def _python_body(given: dict[str, Value]) -> tuple[Value, bool]:
    data = given.get("json")
    if data is not None:
        return _pairs(data) if isinstance(data, Call) and _pairs(data) else data, False
    data = given.get("data", given.get("content"))
    if isinstance(data, Call) and data.callee.endswith("dumps") and data.args:
        return data.args[0], False
    if isinstance(data, str):
        return _text_body([data])
    fields, files = _pairs(data), _pairs(given.get("files"))
    if fields is None or files is None:
        return Opaque(), False
    return fields | dict.fromkeys(files, Opaque()) or None, True


def _text_body(texts: list[str]) -> tuple[Value, bool]:
    text = "&".join(texts).strip()
    if not text:
        return None, False
    if text[0] in "{[":
        return read_json(text), False
    return (_read_pairs(_PLACEHOLDER.sub(HOLE, text)), True) if re.match(r"[\w.\[\]-]+=", text) else (Opaque(), False)


def read_json(text: str) -> Value:
    """A JSON body, in which a placeholder may stand for a value."""
    try:
        return _open_placeholders(json.loads(text))
    except ValueError:
        text = _UNQUOTED_PLACEHOLDER.sub(lambda match: "placeholder" if match.group(1) else match.group(), text)
        return _open_placeholders(read_value(text))


def _open_placeholders(value: Value) -> Value:
    if isinstance(value, dict):
        return {name: _open_placeholders(item) for name, item in value.items()}
    if isinstance(value, list):
        return [*map(_open_placeholders, value)]
    if isinstance(value, Symbol):
        return {"true": True, "false": False, "null": None}.get(value.name, value)
    return Symbol("placeholder") if isinstance(value, str) and _PLACEHOLDER.fullmatch(value) else value


def _from_curl(words: list[str]) -> HttpRequest | None:
    options = _curl_options(words)

    def values(*names: str) -> list[str]:
        return [value for name, value in options if name in names]

    url = next((word for word in values("--url", "") if "/" in word), None)
    if url is None:
        return None
    data, queries = values(*_CURL_DATA, *_CURL_FORM), values("--url-query")
    if values("-G", "--get"):
        data, queries = [], data + queries
    implied = (
        "HEAD" if values("-I", "--head") else "PUT" if values("-T", "--upload-file") else "POST" if data else "GET"
    )
    url += "".join(("&" if "?" in url or index else "?") + query for index, query in enumerate(queries))
    request = _request([implied, *values("-X", "--request")][-1].upper(), url, *_text_body(data))
    if values("-T", "--upload-file"):
        request.body = Opaque()
    return request


def _curl_options(words: list[str]) -> list[tuple[str, str]]:
    """Each option with its value, `-sXPOST` taken apart; a word that is no option has the name ''."""
    options, remaining = [], iter(words)
    for word in remaining:
        if word.startswith("--"):
            name, equals, value = word.partition("=")
            options.append((name, next(remaining, "") if name in _CURL_TAKES_VALUE and not equals else value))
        elif word.startswith("-"):
            for index, letter in enumerate(word[1:], 2):
                takes_value = f"-{letter}" in _CURL_TAKES_VALUE
                options.append((f"-{letter}", word[index:] or next(remaining, "") if takes_value else ""))
                if takes_value:
                    break
        else:
            options.append(("", word))
    return options

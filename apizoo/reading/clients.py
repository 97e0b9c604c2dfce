"""The request that a call to `requests` or `httpx` makes."""

from apizoo.reading.expressions import HOLE, OPAQUE, Call, Expression, Member, Partial, Value
from apizoo.reading.http import HTTP_METHODS, add_pair, make_request, read_pairs, text_body
from apizoo.reading.python.walker import SESSIONS
from apizoo.reading.uses import HttpRequest

_LIBRARIES = ("requests", "httpx")


def is_on_client(callee: Expression) -> bool:
    """Whether it is a function of an HTTP library, or a method of one of its sessions."""
    owner = callee.owner if isinstance(callee, Member) else None
    return owner.name in SESSIONS if isinstance(owner, Call) else owner is not None and owner.path in _LIBRARIES


def read_client_call(call: Call) -> HttpRequest | None:
    verb = call.callee.name.upper() if isinstance(call.callee, Member) and is_on_client(call.callee) else ""
    if verb not in (*HTTP_METHODS, "REQUEST", "STREAM"):
        return None
    names = ["url", "params"] if verb == "GET" else ["url", "data", "json"]
    given = dict(zip(names if verb in HTTP_METHODS else ["method", "url"], call.args, strict=False)) | call.keywords
    method = verb if verb in HTTP_METHODS else given.get("method")
    url = _text(given.get("url"))
    if call.receiver and "base_url" in call.receiver.keywords and "://" not in url:
        url = _text(call.receiver.keywords["base_url"]).rstrip("/") + "/" + url.lstrip("/")
    request = make_request(call, method.upper() if isinstance(method, str) else None, url, *_python_body(given))
    parameters = _pairs(given.get("params"))
    request.query |= parameters or {}
    request.query_is_whole &= parameters is not None and not call.unpacks
    if call.unpacks and request.body is None:
        request.body = OPAQUE
    return request


def _text(value: Value) -> str:
    if isinstance(value, Call) and value.name.endswith("urljoin") and len(value.args) == 2:
        return _text(value.args[0]).rstrip("/") + "/" + _text(value.args[1]).lstrip("/")
    return value if isinstance(value, str) else value.text if isinstance(value, Partial) else HOLE


def _pairs(value: Value) -> dict[str, Value] | None:
    """Query or form fields, in any form that the clients take. None if they cannot be known."""
    if isinstance(value, Call) and value.name == "dict" and not value.args and not value.unpacks:
        value = value.keywords
    if value is None or isinstance(value, dict):
        return {str(name): item for name, item in (value or {}).items()}
    if isinstance(value, str):
        return read_pairs(value)
    if not isinstance(value, list) or not all(isinstance(pair, list) and len(pair) == 2 for pair in value):
        return None
    pairs: dict[str, Value] = {}
    for name, item in value:
        add_pair(pairs, str(name), item)
    return pairs


def _python_body(given: dict[str, Value]) -> tuple[Value, bool]:
    data = given.get("json")
    if data is not None:
        return _pairs(data) if isinstance(data, Call) and _pairs(data) else data, False
    data = given.get("data", given.get("content"))
    if isinstance(data, Call) and data.name.endswith("dumps") and data.args:
        return data.args[0], False
    if isinstance(data, str):
        return text_body([data])
    fields, files = _pairs(data), _pairs(given.get("files"))
    if fields is None or files is None:
        return OPAQUE, False
    return fields | dict.fromkeys(files, OPAQUE) or None, True

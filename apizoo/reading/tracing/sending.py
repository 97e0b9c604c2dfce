"""From what a client was given to the request that it sends."""

import re
from dataclasses import replace

from apizoo.reading.evaluation.objects import MORE, Choice, Json, Object, Record, is_a, is_nothing, options, present
from apizoo.reading.evaluation.operators import pairs_of
from apizoo.reading.evaluation.text import (
    ANY_HOLE,
    HOLES,
    LINK_HOLE,
    PATH_HOLE,
    QUERY_HOLE,
    as_text,
    is_whole,
)
from apizoo.reading.evaluation.urls import merge_urls
from apizoo.reading.evaluation.values import present_option
from apizoo.reading.excerpt import Span
from apizoo.reading.expressions import HOLE, OPAQUE, Value
from apizoo.reading.http import add_pair, make_request, text_body
from apizoo.reading.tracing.calls import Draft
from apizoo.reading.tracing.sent_values import Sent
from apizoo.reading.uses import Command, HttpRequest

_UNPLACED = Command(["request"], Span(0, 0))  # a language's reader gives each request its source
_MOST_VARIANTS = 3
_QUERY_AT_END = re.compile(f"(?<=[^/{HOLES}]){QUERY_HOLE}$|(?<=[{HOLES}]){QUERY_HOLE}$")
# What is glued to a word may be a further path, and three holes in a row may name the operation.
_OPEN_END = re.compile(rf"(?:\w[{HOLES}]+|(?:/[{HOLES}]){{3}})$")


def requests_of(draft: Draft, *, is_conditional: bool) -> list[HttpRequest]:
    """One for each path that it may have."""
    texts = [as_text(each) for each in options(present(draft.url))]
    texts = [text if "/" in text else HOLE for text in texts]  # such as "YOUR_UPLOAD_URL"
    texts = [text for text in texts if "://" in text] or [text for text in texts if text.strip(HOLES)] or texts
    urls = merge_urls([text if "?" in text else _QUERY_AT_END.sub(f"?{HOLE}", text) for text in texts])
    requests = [_request(draft, url, plain := Sent()) for url in urls]
    for url, request in zip(urls, requests, strict=True):
        path = url.partition("?")[0]
        request.url_is_whole = PATH_HOLE not in path[1:] and LINK_HOLE not in path[1:]
        request.path_is_certain = not path.startswith(LINK_HOLE) and not _OPEN_END.search(path[-50:])
        if len(urls) == 1:
            numbers = range(min(plain.most_options, _MOST_VARIANTS))
            request.variants = tuple(_request(draft, url, Sent(number), number) for number in numbers)
            continue
        # The test that chose the path may also have chosen the call, and the fields.
        request.path_is_certain &= not is_conditional
        if plain.most_options:
            request.query, request.query_is_whole, request.body = {}, False, request.body and OPAQUE
    return requests


def _request(draft: Draft, url: str, plain: Sent, option: int | None = None) -> HttpRequest:
    def chosen(value: Object) -> Object:
        if isinstance(value := present(value), Choice):
            plain.most_options = max(plain.most_options, len(value.options))
            return value if option is None else present_option(value, option)
        return value

    method = draft.method.upper() if isinstance(draft.method, str) and is_whole(draft.method) else None
    body = _body(replace(draft, body=chosen(draft.body)), plain, is_variant=option is not None)
    request = make_request(_UNPLACED, method, ANY_HOLE.sub(HOLE, url), *body)
    for query in map(chosen, draft.queries):
        if isinstance(query, str):
            written = make_request(_UNPLACED, None, "?" + ANY_HOLE.sub(HOLE, query).lstrip("?"), None, False)
            fields, has_all = written.query, written.query_is_whole
        else:
            fields, has_all = _fields(query, plain)
        request.query |= fields
        request.query_is_whole &= has_all
    request.keywords = draft.keywords
    names = (name for headers in draft.headers for each in options(headers) for name, _ in pairs_of(each))
    request.headers = tuple(name for name in names if isinstance(name, str))
    return request


def _fields(value: Object, plain: Sent) -> tuple[dict[str, Value], bool]:
    """Those of a query or a form, and whether they are all."""
    fields: dict[str, Value] = {}
    pairs = pairs_of(value)
    for name, item in pairs:
        if name is not MORE:
            add_pair(fields, str(name), plain.of(item))
    return fields, all(name is not MORE for name, _ in pairs)


def _body(draft: Draft, plain: Sent, *, is_variant: bool) -> tuple[Value, bool]:
    body, encoding = draft.body, draft.encoding
    if is_nothing(body):
        return None, False
    if isinstance(body, Json):
        # Encoded twice, it is text to the server, whatever it holds.
        return (as_text(body).replace(HOLE, "{}") if encoding == "json" else plain.of(present(body.value))), False
    if isinstance(body, str) and encoding != "json":
        return text_body([ANY_HOLE.sub(HOLE, body)])
    if is_a(body, "params", "form") or (isinstance(body, Record) and encoding == "form"):
        fields, has_all = _fields(body, plain)
        plain.most_options = max(plain.most_options, not has_all)
        sent = {name: value for name, value in fields.items() if value is not None}
        return (sent or None, True) if has_all or is_variant else (OPAQUE, False)
    if encoding == "none" and is_a(body, "object") and not is_variant:
        plain.most_options = max(plain.most_options, 1)
        return "[object Object]", False
    return plain.of(body), False

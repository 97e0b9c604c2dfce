"""The keywords that HTTP clients take."""

import re
from collections.abc import Iterable, Iterator

from apizoo.reading.shell.curl_options import OPTIONS
from apizoo.reading.uses import ClientKeyword
from bench.judge.check.arguments import unknown_argument
from bench.judge.check.result import Fault

_HTTPX = "params headers cookies auth follow_redirects timeout verify cert trust_env proxy proxies"
_HTTPX_CLIENT = f"{_HTTPX} base_url http1 http2 mounts limits max_redirects event_hooks transport app default_encoding"
_HTTPX_REQUEST = f"{_HTTPX} url extensions"
_AIOHTTP = "headers cookies auth timeout skip_auto_headers raise_for_status proxy proxy_auth read_bufsize middlewares"
_AIOHTTP += " auto_decompress max_line_size max_field_size max_headers connector loop version"

# By callee, else by library, with those of every release in wide use. Any other keyword raises TypeError.
_PYTHON = {
    "requests": "method url params data json headers cookies files auth timeout allow_redirects proxies hooks stream "
    "verify cert",
    "requests.Session": "",
    "httpx": f"{_HTTPX_REQUEST} method content data files json",
    **dict.fromkeys(["httpx.get", "httpx.head", "httpx.options", "httpx.delete"], _HTTPX_REQUEST),
    **dict.fromkeys(["httpx.Client", "httpx.AsyncClient"], _HTTPX_CLIENT),
    "aiohttp": f"{_AIOHTTP} method url str_or_url params data json allow_redirects max_redirects compress chunked "
    "expect100 read_until_eof ssl verify_ssl fingerprint ssl_context server_hostname proxy_headers trace_request_ctx",
    "aiohttp.ClientSession": f"{_AIOHTTP} base_url json_serialize request_class response_class ws_response_class "
    "cookie_jar connector_owner read_timeout conn_timeout trust_env requote_redirect_url trace_configs "
    "fallback_charset_resolver ssl_shutdown_timeout",
    "urllib.request.Request": "url data headers origin_req_host unverifiable method",
    "urllib.request.urlopen": "url data timeout context cafile capath cadefault",
    "http.client.HTTPConnection.request": "method url body headers encode_chunked",
}
# JavaScript passes over an option that it does not know, and programs and plug-ins add their own. So only an option
# that is meant to carry a part of the request can be an invention, and these are the real ones of that kind.
_JAVASCRIPT = {
    "fetch": "body",
    "axios": "baseURL params data",
    "ky": "prefixUrl prefix baseUrl searchParams json body",
    "got": "prefixUrl searchParams query baseUrl json form body",
    "ofetch": "baseURL query params body",
}
_CARRIES_A_PART = re.compile(
    r"(?i)(?:query|search|url)?_?param(?:eter)?s|query(?:_?string)?|qs|(?:json|form|request)?_?(?:body|data)|json|form"
    r"|payload|(?:base|prefix)_?ur[li]"
)


def keyword_faults(keywords: Iterable[ClientKeyword]) -> Iterator[Fault]:
    for callee, name in keywords:
        if callee == "curl":
            real: str | None = " ".join(OPTIONS)
        elif callee in _JAVASCRIPT:
            real = _JAVASCRIPT[callee] if _CARRIES_A_PART.fullmatch(name) else None
        else:
            real = _PYTHON.get(callee, _PYTHON.get(callee.partition(".")[0]))
        if real is not None and name not in real.split():
            yield unknown_argument(callee, callee, name, real.split())

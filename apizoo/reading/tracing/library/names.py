"""One name for what can be reached by several. JavaScript's modules start with `npm:`, Node's own too."""

import re

_SAME = {
    "fetch": "npm:node-fetch npm:cross-fetch npm:isomorphic-fetch npm:isomorphic-unfetch npm:unfetch",
    "axios": "npm:axios npm:redaxios",
    "ky": "npm:ky npm:ky-universal",
    "got": "npm:got",
    "ofetch": "npm:ofetch $fetch",
    "superagent": "npm:superagent",
    "jQuery": "$ npm:jquery",
    "npm:request": "npm:request-promise npm:request-promise-native npm:postman-request",
    "npm:http": "npm:follow-redirects.http",
    "npm:https": "https npm:follow-redirects.https",
    "FormData": "npm:form-data aiohttp.FormData",
    "json": "ujson orjson simplejson",
    "requests.Session": "requests.session requests.sessions.Session",
    "urllib.parse.urljoin": "urljoin requests.compat.urljoin",
    "urllib.parse.urlencode": "urlencode requests.compat.urlencode",
    "urllib.parse.quote": "quote requests.utils.quote",
}
_CANONICAL = {other: name for name, others in _SAME.items() for other in others.split()}
_GLOBAL = re.compile(
    r"(?:window|globalThis|global|self|fetch|npm:(?:undici|url|formdata-node))\."
    r"(fetch|Request|URL|URLSearchParams|FormData|axios)"
    r"|(fetch|FormData|npm:(?:https?|qs|querystring))\.default|npm:(process)"
)


def canonical(path: str) -> str:
    if match := _GLOBAL.fullmatch(path):
        return match[match.lastindex or 0]
    return _CANONICAL.get(path, path)

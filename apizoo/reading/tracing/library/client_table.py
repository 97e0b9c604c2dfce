"""Where each HTTP client takes the parts of a request."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from apizoo.reading.tracing.calls import Encoding

VERBS = ("get", "post", "put", "patch", "delete", "head", "options")
OPTIONS = "<options>"  # the positional parameter that takes an object of options
# A prefix is put before the path. A base is what the path is resolved against, as a link is in a browser.
Joining = Literal["prefix", "base"]


@dataclass(frozen=True)
class Client:
    bases: Mapping[str, Joining]  # the options that hold a base URL, in the order in which they are applied
    queries: Sequence[str]
    bodies: Mapping[str, Encoding]  # the first that is given is sent
    positional: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by method, where not a URL and options
    is_python: bool = False
    more_verbs: Sequence[str] = ()


_BY_METHOD = dict.fromkeys(("request", "stream", "build_request"), ("method", "url"))
_WITH_DATA = ("post", "put", "patch")
AXIOS_FORMS = [f"{verb}Form" for verb in _WITH_DATA]
CLIENTS = {
    "requests": Client(
        {},
        ["params"],
        {"data": "form", "json": "json"},
        {**dict.fromkeys(_WITH_DATA, ("url", "data", "json")), "get": ("url", "params"), "request": ("method", "url")},
        is_python=True,
    ),
    "httpx": Client(
        {"base_url": "prefix"},
        ["params"],
        {"content": "none", "data": "form", "json": "json"},
        _BY_METHOD,
        is_python=True,
    ),
    "aiohttp": Client(
        {"base_url": "base"},
        ["params"],
        {"data": "form", "json": "json"},
        {"request": ("method", "url")},
        is_python=True,
    ),
    "urllib3": Client(
        {}, [], {"body": "none", "json": "json"}, {"request": ("method", "url", "body", "fields")}, is_python=True
    ),
    "fetch": Client({}, [], {"body": "none"}),
    "axios": Client(
        {"baseURL": "prefix"},
        ["params"],
        {"data": "by_type"},
        dict.fromkeys([*_WITH_DATA, *AXIOS_FORMS, "query"], ("url", "data", OPTIONS)),
        more_verbs=["query"],
    ),
    "ky": Client(
        {"prefixUrl": "prefix", "prefix": "prefix", "baseUrl": "base"},  # ky 1 has the first, and ky 2 the others
        ["searchParams"],
        {"json": "json", "body": "none"},
        more_verbs=["query"],
    ),
    "got": Client({"prefixUrl": "prefix"}, ["searchParams"], {"json": "json", "form": "form", "body": "none"}),
    "ofetch": Client({"baseURL": "prefix"}, ["query", "params"], {"body": "by_type"}),
    "npm:request": Client(
        {"baseUrl": "prefix"}, ["qs"], {"body": "by_type", "form": "form", "formData": "form", "json": "by_type"}
    ),
    "npm:undici.request": Client({}, ["query"], {"body": "none"}),
    "npm:needle": Client(
        {}, [], {"data": "form"}, {"": ("method", "url", "data"), **dict.fromkeys(_WITH_DATA, ("url", "data"))}
    ),
    "HttpClient": Client({}, ["params"], {"body": "by_type"}, dict.fromkeys(_WITH_DATA, ("url", "body", OPTIONS))),
    "UrlFetchApp.fetch": Client({}, [], {"payload": "form"}),
    "jQuery.ajax": Client({}, [], {"data": "form"}),
}
# Those whose module is itself a client, and the classes that make one.
MODULES = ("axios", "ky", "got", "ofetch", "npm:request", "npm:needle")
# Types that a framework injects a client by: Angular's, and NestJS's.
INJECTED = {"AxiosInstance": "axios", "HttpClient": "HttpClient", "HttpService": "axios"}
CLASSES = ("requests.Session", "httpx.Client", "httpx.AsyncClient", "aiohttp.ClientSession", "urllib3.PoolManager")

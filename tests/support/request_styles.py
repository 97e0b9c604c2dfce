"""WAPIIBench's vetted requests, and each written in the styles of `fixtures/http/styles.md`."""

import json
import re
import shlex
from dataclasses import dataclass, replace
from functools import cache
from urllib.parse import urlencode

from support.data import FIXTURES, SHARED

WAPIIBENCH = SHARED / "WAPIIBench"
STYLES = dict(re.findall(r"^## (.+)\n((?:(?!## ).*\n)+)", (FIXTURES / "http/styles.md").read_text("utf-8"), re.M))


@dataclass(frozen=True)
class Request:
    method: str
    url: str
    query: dict
    body: object = None

    @property
    def reference(self):
        return f"requests.request({self.method!r}, {self.url!r}, params={self.query!r}, json={self.body!r})"

    def with_made_up_path(self):
        return replace(self, url=re.sub(r"(//[^/]+(?:/api/1\.0|/api|/calendar/v3|/v4)?)/", r"\1/made_up/", self.url))

    def with_made_up_field(self):
        if isinstance(self.body, dict):
            return replace(self, body=self.body | {"made_up": "x"})
        return replace(self, query=self.query | {"made_up": "x"})

    def written(self, style):
        parts = _parts(self)
        return re.sub("«(\\w+)»", lambda name: parts[name[1]], STYLES[style])


@cache
def vetted(api):
    rows = json.loads((WAPIIBENCH / "data/synthetic/all/test_data_final.json").read_text("utf-8"))
    configs = [row["config"] for row in rows if row["api"] == api]
    return [
        Request(each["method"], each["url"], each.get("params") or {}, each.get("data") or None) for each in configs
    ]


def _javascript(value):
    return re.sub(r'(?m)^( *)"(\w+)":', r"\1\2:", json.dumps(value, indent=2, ensure_ascii=False))


def _parts(request):
    method, url, query, body = request.method, request.url, request.query, request.body
    host, target = re.fullmatch(r"https://([^/]+)(.*)", url).groups()
    base, path = re.fullmatch(r"(https://[^/]+(?:/api/1\.0|/api)?)(/.*)", url).groups()
    listed = [(name, each) for name, value in query.items() for each in (value if isinstance(value, list) else [value])]
    pairs = [(name, each if isinstance(each, str) else json.dumps(each)) for name, each in listed]
    search, text = f"?{urlencode(pairs)}" if pairs else "", json.dumps(body, indent=2)
    js_body, takes_data = "undefined" if body is None else _javascript(body), method in ("post", "put", "patch")
    return {
        "method": method,
        "METHOD": method.upper(),
        "url": url,
        "host": host,
        "base": base,
        "path": path,
        "relative_path": path[1:],
        "target": target + search,
        "url_with_query": url + search,
        "path_with_query": path + search,
        "pairs": json.dumps(pairs),
        "query": repr(query),
        "body": repr(body),
        "json_text": repr(body and json.dumps(body)),
        "assignments": "\n".join(f"payload[{name!r}] = {value!r}" for name, value in (body or {}).items()),
        "js_query": _javascript(query),
        "js_body": js_body,
        "js_assignments": "\n".join(f"body[{name!r}] = {_javascript(value)};" for name, value in (body or {}).items()),
        "axios_data": f"{js_body}, " if takes_data else "",
        "axios_config_data": "" if takes_data else f" data: {js_body}",
        "curl_query": " ".join(f"--url-query {shlex.quote(f'{name}={value}')}" for name, value in pairs),
        "curl_json": f"--data {shlex.quote(text)}" if body else "",
        "curl_here_document": f"--data-binary @- <<'EOF'\n{text}\nEOF" if body else "",
    }

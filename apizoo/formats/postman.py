"""Postman collections, version 2.1. Requests to one method and path are one API, with the fields of them all."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

from apizoo.formats.text import plain_text
from apizoo.model import Catalog, Note, Parameter
from apizoo.reading.http import HTTP_METHODS, read_json
from apizoo.routes import OPEN_BODY, route_api, route_key, template_path

_VARIABLE = re.compile(r"\{\{([^{}]+)\}\}")
_BASE = re.compile(r"(?:[^/]*://)?[^/]*")
_EXAMPLE_ID = re.compile(r"(?<=/)(?:\d+|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12})(?=/|$)")


@dataclass
class _Operation:
    method: str
    path: str
    server: str
    folder: str
    description: str
    names: list[str] = field(default_factory=list)
    parameters: dict[tuple[str, str], Parameter] = field(default_factory=dict)


def is_postman(document: Any) -> bool:
    collection = document.get("collection", document) if isinstance(document, dict) else None
    return isinstance(collection, dict) and isinstance(collection.get("item"), list) and "info" in collection


def read_postman(document: dict[str, Any], path: Path) -> Catalog:
    collection = document.get("collection", document)
    variables = {str(each.get("key")): str(each.get("value") or "") for each in _objects(collection.get("variable"))}
    operations: dict[str, _Operation] = {}
    servers, notes = [], []
    for folder, item in _requests(collection, ""):
        name = str(item.get("name") or "")
        request = item["request"] if isinstance(item["request"], dict) else {"url": item["request"]}
        method, url = str(request.get("method") or "GET").upper(), _url(request.get("url"))
        if not url or method not in HTTP_METHODS:
            notes.append(Note("skipped", name, "the request has no URL, or a method that is not checked"))
            continue
        server, route = _split(url.partition("?")[0], variables)
        servers.append(server)
        fresh = _Operation(method, route, server, folder, plain_text(request.get("description")))
        operation = operations.setdefault(route_key(method, route), fresh)
        if operation is not fresh:
            notes.append(Note("merged", name, f"another example of {method} {operation.path}"))
        operation.names.append(name)
        saved = [response.get("originalRequest") for response in _objects(item.get("response"))]
        for example in _objects([request, *saved]):
            for parameter in _parameters(example):
                operation.parameters.setdefault((parameter.location, parameter.name), parameter)
    apis = [
        replace(
            route_api(each.method, each.path, each.parameters.values(), each.server),
            title=each.names[0],
            description=each.description or each.names[0],
            domains=(each.folder,) if each.folder else (),
            details="\n".join(each.names[1:]),
        )
        for each in operations.values()
    ]
    title = collection["info"].get("name") if isinstance(collection["info"], dict) else None
    library = f"{title or path.stem}, over HTTP with requests"
    known_servers = tuple(dict.fromkeys(servers)) if any(servers) else ()
    return Catalog(path.stem, "http", library, tuple(apis), servers=known_servers, notes=tuple(notes))


def _objects(value: Any) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _requests(folder: dict[str, Any], name: str) -> Iterator[tuple[str, dict[str, Any]]]:
    for item in _objects(folder.get("item")):
        if "item" in item:
            yield from _requests(item, name or str(item.get("name") or ""))
        else:
            yield name, item | {"request": item.get("request")}


def _url(url: Any) -> str:
    if not isinstance(url, dict):
        return str(url or "").strip()
    if url.get("raw") or not (url.get("host") or url.get("path")):
        return str(url.get("raw") or "").strip()
    host, path = (url.get(key) or "" for key in ("host", "path"))
    return "/".join(
        [
            ".".join(map(str, host)) if isinstance(host, list) else str(host),
            *map(str, path if isinstance(path, list) else [path]),
        ]
    )


def _split(url: str, variables: dict[str, str]) -> tuple[str, str]:
    """The server, empty where an environment holds it, and the path's template."""
    base = _BASE.match(url).group()  # type: ignore[union-attr]
    server = base
    for _ in range(3):  # a variable may be made of others
        server = _VARIABLE.sub(lambda match: variables.get(match.group(1)) or match.group(), server)[:2000]
    server = "" if _VARIABLE.fullmatch(server) else _VARIABLE.sub(r"{\1}", server).rstrip("/")
    if server and "://" not in server and not server.startswith("/"):
        server = f"https://{server}"
    numbers = iter(range(1, len(url) + 1))
    return server, _EXAMPLE_ID.sub(lambda _: f"{{id{next(numbers)}}}", template_path(url[len(base) :]))


def _parameters(request: dict[str, Any]) -> Iterator[Parameter]:
    """Examples show which fields exist, but not their types, nor which are required."""
    url = request.get("url")
    parts = url if isinstance(url, dict) else {}
    for entry in _objects(parts.get("variable")):
        yield Parameter(str(entry.get("key")), description=plain_text(entry.get("description")), location="path")
    for entry in _objects(parts.get("query")):
        if entry.get("key"):
            yield Parameter(str(entry["key"]), description=plain_text(entry.get("description")), location="query")
    for name, _ in parse_qsl(_url(url).partition("?")[2], keep_blank_values=True):
        yield Parameter(name, location="query")
    body = request["body"] if isinstance(request.get("body"), dict) else {}
    content = body.get(str(body.get("mode")))
    if body.get("mode") == "raw" and isinstance(content, str):
        content = read_json(content) if content.strip() else {}
    if body.get("mode") in ("urlencoded", "formdata"):
        content = dict.fromkeys(entry["key"] for entry in _objects(content) if entry.get("key"))
    if isinstance(content, dict) and body.get("mode") != "file":
        yield from (Parameter(str(name), location="body") for name in content)
    elif content is not None:
        yield OPEN_BODY

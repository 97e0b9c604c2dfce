"""OpenAPI 2.0 (Swagger), 3.0 and 3.1."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product
from pathlib import Path
from typing import Any

from apizoo.errors import InputError
from apizoo.formats.json_schema import SchemaReader
from apizoo.formats.references import References
from apizoo.formats.text import plain_text
from apizoo.merging import merged
from apizoo.model import Api, Catalog, Location, Note, Parameter
from apizoo.reading.http import HTTP_METHODS
from apizoo.routes import OPEN_BODY, PATH_PARAMETER, route_api

_LOCATIONS: dict[str, Location] = {"path": "path", "query": "query", "formData": "body"}
_ANY_QUERY = Parameter("query", kind="var_keyword", location="query")
_MAX_SERVER_FORMS = 32


def is_openapi(document: Any) -> bool:
    return isinstance(document, dict) and ("openapi" in document or "swagger" in document)


def read_openapi(document: dict[str, Any], path: Path) -> Catalog:
    version = str(document.get("openapi", document.get("swagger")))
    if not version.startswith(("2", "3")):
        raise InputError(f"OpenAPI {version} is not supported; versions 2 and 3 are", path)
    return _Reader(document, path).catalog()


def _mapping(value: Any) -> dict[Any, Any]:
    return value if isinstance(value, dict) else {}


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


class _Reader:
    def __init__(self, document: dict[str, Any], path: Path) -> None:
        self._document = document
        self._path = path
        self._references = References(document, path)
        self._schemas = SchemaReader(self._references.resolve)
        self._servers = self._server_urls(document)
        self._notes: list[Note] = []
        schemes = _mapping(document.get("components")).get("securitySchemes") or document.get("securityDefinitions")
        keys = (self._references.follow(scheme) or {} for scheme in _mapping(schemes).values())
        self._keys_in_query = [
            Parameter(str(key.get("name")), location="query") for key in keys if key.get("in") == "query"
        ]

    def catalog(self) -> Catalog:
        apis: dict[str, Api] = {}
        for api in self._operations():
            if api.id in apis:  # the paths differ only after a `?` or `#`
                self._notes.append(Note("merged", api.id, "an earlier operation has the same method and path"))
            apis[api.id] = merged(apis[api.id], api) if api.id in apis else api
        for reference, cause in self._references.unresolved.items():
            self._notes.append(Note("skipped", f"$ref {reference}", f"{cause}; what it describes is not checked"))
        info = _mapping(self._document.get("info"))
        return Catalog(
            self._path.stem,
            "http",
            f"{info.get('title') or self._path.stem}, over HTTP with requests",
            tuple(apis.values()),
            servers=tuple(dict.fromkeys(self._servers)),
            version=str(info.get("version") or ""),
            notes=tuple(self._notes),
        )

    def _operations(self) -> Iterator[Api]:
        default_server = self._servers[:1]
        for template, entry in _mapping(self._document.get("paths")).items():
            item = self._references.follow(entry)
            if str(template).startswith("x-"):
                continue
            if item is None:
                self._notes.append(Note("skipped", str(template), "the path's operations cannot be read"))
                continue
            for method, written in item.items():
                if str(method).upper() not in HTTP_METHODS:
                    continue
                if (operation := self._references.follow(written)) is None:
                    self._notes.append(Note("skipped", f"{method.upper()} {template}", "the operation cannot be read"))
                    continue
                own = self._server_urls(operation) or self._server_urls(item)
                self._servers += own
                yield self._api(method, str(template), item, operation, [*own, *default_server, ""][0])

    def _api(self, method: str, template: str, item: dict[str, Any], operation: dict[str, Any], server: str) -> Api:
        path, _, fixed_query = template.partition("#")[0].partition("?")
        parameters = [Parameter(pair.partition("=")[0], location="query") for pair in fixed_query.split("&") if pair]
        parameters += self._keys_in_query
        for entry in [*_items(item.get("parameters")), *_items(operation.get("parameters"))]:
            declared = self._references.follow(entry)
            parameters += self._parameters(declared) if declared else [_ANY_QUERY]
        if "requestBody" in operation:
            body = self._references.follow(operation["requestBody"])
            parameters += self._body(_content_schemas(body), bool(body.get("required"))) if body else [OPEN_BODY]
        name = str(operation.get("operationId") or "")
        summary, description = (plain_text(operation.get(key) or item.get(key)) for key in ("summary", "description"))
        return replace(
            route_api(method, "/" + path.lstrip("/"), parameters, server),
            description=description or summary,
            title=summary,
            domains=tuple(map(str, _items(operation.get("tags")))),
            aliases=(name,) if name else (),
            details=name,
        )

    def _parameters(self, declared: dict[str, Any]) -> list[Parameter]:
        """Headers and cookies are not kept: answers add them freely, for authentication above all."""
        required = bool(declared.get("required"))
        if declared.get("in") == "body":
            return self._body([declared.get("schema")], required)
        location = _LOCATIONS.get(str(declared.get("in")))
        if location is None or "name" not in declared:
            return []
        schema = declared.get("schema") or next(iter(_content_schemas(declared)), declared)
        parameter = self._schemas.parameter(str(declared["name"]), schema, required=required)
        description = plain_text(declared.get("description")) or parameter.description
        parameter = replace(parameter, location=location, description=description)
        shape = parameter.shape
        is_spread = location == "query" and declared.get("style", "form") == "form" and declared.get("explode", True)
        if is_spread and "schema" in declared and shape and "object" in shape.types:
            fields = [replace(field, location="query", required=False) for field in shape.fields]
            return [replace(parameter, required=False), *(fields or [_ANY_QUERY])]
        return [parameter]

    def _body(self, schemas: list[Any], required: bool) -> list[Parameter]:
        shape = self._schemas.shape({"anyOf": schemas} if len(schemas) != 1 else schemas[0], 0)
        if shape and shape.fields and {*shape.types} <= {"object", "null", "string"}:
            return [replace(field, location="body", required=field.required and required) for field in shape.fields]
        return [Parameter("body", required=required, shape=shape, location="payload")]

    def _server_urls(self, node: dict[str, Any]) -> list[str]:
        if "swagger" in node:
            host, base = node.get("host"), str(node.get("basePath") or "")
            scheme = "http" if node.get("schemes") == ["http"] else "https"
            return [f"{scheme}://{host}{base}"] if host else [base] if base else []
        return [url for server in _items(node.get("servers")) for url in _server_forms(_mapping(server))]


def _content_schemas(node: dict[str, Any]) -> list[Any]:
    return [_mapping(media).get("schema") for media in _mapping(node.get("content")).values()]


def _server_forms(server: dict[str, Any]) -> list[str]:
    """The URL with its variables at their defaults, at their other choices, and left open where they have none."""
    url, variables = str(server.get("url") or ""), _mapping(server.get("variables"))
    names = list(dict.fromkeys(PATH_PARAMETER.findall(url)))
    options = []
    for name in names:
        variable = _mapping(variables.get(name))
        default = [variable["default"]] if "default" in variable else []
        options.append(dict.fromkeys(map(str, [*default, *(_items(variable.get("enum")) or [f"{{{name}}}"])])))
    forms = []
    for values in islice(product(*options), _MAX_SERVER_FORMS):
        chosen = dict(zip(names, values, strict=True))
        forms.append(re.sub(r"(?<=[^:/])/+$", "", PATH_PARAMETER.sub(lambda m, c=chosen: c[m.group(1)], url)))  # type: ignore[misc]
    return [form for form in forms if form]

"""WAPIIBench: a real API's OpenAPI spec, and tasks with the request that its authors vetted."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from apizoo.errors import InputError
from apizoo.formats.documents import read_document
from apizoo.formats.openapi import is_openapi, read_openapi
from apizoo.io.files import parse_json, read_text
from apizoo.kinds.functions import variable_for
from apizoo.kinds.routes import PATH_PARAMETER
from apizoo.model import Api, Catalog, Parameter, Shape, Task

_WORD = re.compile(r"[^\W_]+")
_PLACEHOLDER = re.compile(r"<([\w ]+)>")


def read_wapiibench(api: str, spec: Path, tasks: Path) -> Catalog:
    document = read_document(spec)
    if document is None or not is_openapi(document.content):
        raise InputError("not an OpenAPI spec", spec)
    catalog = read_openapi(document.content, spec)
    try:
        own = tuple(_task(row, catalog) for row in parse_json(read_text(tasks), tasks) if row["api"] == api)
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise InputError(f"it or {spec.name} is not as at WAPIIBench's pinned commit: {error!r}", tasks) from None
    provenance = "WAPIIBench, from stg-tud/WAPIIBench, Apache-2.0; the spec has its own terms"
    return replace(catalog, name=f"wapiibench/{api}", tasks=own, provenance=provenance)


def _task(row: dict[str, Any], catalog: Catalog) -> Task:
    """Where the vetted request departs from the spec, the same values as the spec declares them serve too."""
    vetted, question = row["config"], row["task"]
    api = _operation(vetted, catalog)
    requests = (vetted, _as_declared(vetted, api))
    accept = dict.fromkeys(map(_call, requests))
    freed = (_call(_freed(each, api, question, is_left_out)) for each in requests for is_left_out in (True, False))
    also_accept = dict.fromkeys(call for call in freed if call not in accept)
    return Task(str(row["index"]), question, tuple(accept), also_accept=tuple(also_accept))


def _freed(request: dict[str, Any], api: Api, question: str, is_left_out: bool) -> dict[str, Any]:
    """With each field that the question does not ask for left out, or else taking any value."""

    def freed(given: Any, declared: Sequence[Parameter]) -> Any:
        if not isinstance(given, dict):
            return given
        fields, kept = {each.wire_name: each for each in declared}, {}
        for name, value in given.items():
            field = fields.get(name)
            if not (field and _is_unasked(field, value, question)):
                kept[name] = freed(value, field.shape.fields if field and field.shape else ())
            elif not is_left_out:
                kept[name] = f"<{variable_for(name)}>"
        return kept

    return request | {part: freed(request[part], api.parameters) for part in ("params", "data") if part in request}


def _is_unasked(field: Parameter, value: Any, question: str) -> bool:
    """Whether it is optional, and the question has neither its name nor any word of its value."""
    if field.required or isinstance(value, bool) or not isinstance(value, str | int | float):
        return False
    is_assumed = re.search(rf"not specified[^.]*`{re.escape(str(value))}`", field.description)
    if field.shape and field.shape.choices and not is_assumed:  # a choice may be asked for in other words
        return False
    words, asked = _WORD.findall(str(value).lower()), question.lower()
    return bool(words) and {*words}.isdisjoint(_WORD.findall(asked)) and field.wire_name.lower() not in asked


def _operation(request: dict[str, Any], catalog: Catalog) -> Api:
    def is_requested(api: Api) -> bool:
        pattern = "[^/]+".join(map(re.escape, PATH_PARAMETER.split(catalog.servers[0] + api.path)[::2]))
        return api.method == request["method"].upper() and bool(re.fullmatch(pattern, request["url"]))

    return sorted(filter(is_requested, catalog.apis), key=lambda api: len(PATH_PARAMETER.sub("", api.path)))[-1]


def _as_declared(request: dict[str, Any], api: Api) -> dict[str, Any]:
    in_query = {each.name for each in api.parameters if each.location == "query"}
    if "data" not in request:
        return request
    if in_query.issuperset(request["data"]):
        return request | {"params": request.get("params", {}) | request["data"], "data": None}
    return request | {"data": _typed(request["data"], Shape(fields=api.parameters))}


def _typed(value: Any, shape: Shape | None) -> Any:
    if shape and isinstance(value, dict):
        shapes = {field.name: field.shape for field in shape.fields}
        return {name: _typed(item, shapes.get(name)) for name, item in value.items()}
    if shape and shape.types == ("number",) and isinstance(value, str):
        return float(value) if "." in value else int(value)
    if shape and shape.types == ("string",) and isinstance(value, list) and (len(value) == 1 or not shape.choices):
        return ",".join(value)
    return value


def _call(request: dict[str, Any]) -> str:
    arguments = [repr(request["url"])]
    if "params" in request:
        arguments.append(f"params={_source(request['params'])}")
    if request["headers"].get("Content-Type") == "multipart/form-data":
        # An answer may read the upload from a file, so its content is not pinned.
        arguments.append(f"data={_source(request['data'] | {'file': '<file>'})}")
    elif request.get("data") is not None:
        arguments.append(f"json={_source(request['data'])}")
    return f"requests.{request['method']}({', '.join(arguments)})"


def _source(value: Any) -> str:
    """As Python, with a variable for each placeholder such as `<calendarId>`: any value serves there."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name!r}: {_source(item)}" for name, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_source, value))}]"
    placeholder = _PLACEHOLDER.fullmatch(value) if isinstance(value, str) else None
    return variable_for(placeholder[1]) if placeholder else repr(value)

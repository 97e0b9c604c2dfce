"""Matching HTTP requests against a catalog's operations."""

import re
from collections.abc import Iterable
from itertools import islice

from apizoo.calls.binding import Bound
from apizoo.calls.call import HOLE, Call, Symbol, Value, is_known
from apizoo.calls.http import HttpRequest, read_request
from apizoo.model import Api, Catalog, Parameter, Shape
from apizoo.routes import PATH_PARAMETER
from bench.judge.arguments import argument_fault
from bench.judge.nearest import NameIndex, is_near
from bench.judge.route_index import Route, RouteIndex, split_url
from bench.judge.serving import Use
from bench.judge.verdict import Finding

_RIVALS_COMPARED = 200
_NUMBER = re.compile(r"-?\d{1,30}(\.\d{1,30})?")
_ASKS_FOR_A_VALUE = re.compile(r"[A-Z][A-Z_]+|(?i:your|my)[-_].*|.*(?:[-_]id|Id|ID)|id")


class HttpUses:
    def __init__(self, catalog: Catalog) -> None:
        self._by_id = {api.id: api for api in catalog.apis if api.method}
        self._index = RouteIndex(self._by_id.values(), catalog.servers)
        self._names = NameIndex(self._by_id)

    def __bool__(self) -> bool:
        return bool(self._by_id)

    def match(self, call: Call) -> Use | Finding | None:
        """None unless the call is a request to the catalog's server."""
        request = read_request(call)
        if request is None or not (paths := self._index.paths(request.url)):
            return None
        if request.method is None or (not split_url(request.url)[1].strip("/" + HOLE) and HOLE in request.url):
            return Finding("missing_argument", "the request's method or URL is left to a variable", call)
        routes = [route for path in paths for route in self._index.routes(path)]
        for route in routes:
            if (api := route.apis.get(request.method)) and not _is_misspelt_literal(api, route):
                bound = _bind(api, route, request)
                return Use(call, api, bound, argument_fault(call, api, bound))
        guesses = (route for path in paths if HOLE in path for route in self._index.routes(path, guess=True))
        if any(request.method in route.apis for route in guesses):
            return Finding(
                "missing_argument", "a part of the path that decides the operation is left to a variable", call
            )
        name = f"{request.method} {paths[0].replace(HOLE, '{}') or '/'}"
        same_path = [api.id for route in routes[:1] if request.method not in route.apis for api in route.apis.values()]
        suggestions = tuple(dict.fromkeys([*same_path, *self._names.nearest(name)]))[:3]
        return Finding("unknown_function", f"the API has no operation {name}", call, None, name, suggestions)


def _is_misspelt_literal(api: Api, route: Route) -> bool:
    """`/pet/findByColour` is no value for `/pet/{integer}`: it imitates `/pet/findByStatus`."""
    return any(
        is_near(value, rival)
        for parameter, value, rivals in _path_values(api, route)
        if isinstance(value, str) and not _takes_text(parameter)
        for rival in islice(rivals, _RIVALS_COMPARED)
    )


def _path_values(api: Api, route: Route) -> list[tuple[Parameter, Value, Iterable[str]]]:
    declared = {parameter.name: parameter for parameter in api.parameters if parameter.location == "path"}
    found = []
    for name, text, rivals in zip(PATH_PARAMETER.findall(api.path), route.values, route.rivals, strict=False):
        parameter = declared.get(name, Parameter(name))
        value = _from_text(text, parameter.shape)
        asks_for_a_number = not _takes_text(parameter) and _ASKS_FOR_A_VALUE.fullmatch(text)
        is_open = HOLE in text or text == name or asks_for_a_number
        found.append((parameter, Symbol(name) if is_open else value, rivals))
    return found


def _takes_text(parameter: Parameter) -> bool:
    return not parameter.shape or not parameter.shape.types or "string" in parameter.shape.types


def _bind(api: Api, route: Route, request: HttpRequest) -> Bound:
    bound = Bound({parameter.name: value for parameter, value, _ in _path_values(api, route)})
    body = request.body
    _bind_fields(bound, api, "query", {k: v for k, v in request.query.items() if v is not None}, as_text=True)
    payload = next((parameter for parameter in api.parameters if parameter.location == "payload"), None)
    if payload and body is not None:
        bound.given[payload.name] = body
    elif isinstance(body, dict):
        _bind_fields(bound, api, "body", body, as_text=request.body_is_form)
    unseen = {
        "header",
        *([] if request.query_is_whole else ["query", "any"]),
        *([] if is_known(body) else ["body", "any"]),
    }
    bound.missing = [
        parameter.name
        for parameter in api.parameters
        if parameter.required
        and parameter.name not in bound.given
        and parameter.location not in unseen
        and parameter.wire_name not in bound.misplaced
    ]
    bound.unseen = [parameter.name for parameter in api.parameters if parameter.location in unseen]
    return bound


def _bind_fields(bound: Bound, api: Api, location: str, fields: dict[str, Value], *, as_text: bool) -> None:
    here = {
        each.wire_name: each
        for each in api.parameters
        if each.location in (location, "any") and each.kind != "var_keyword"
    }
    is_open = any(each.kind == "var_keyword" and each.location in (location, "any") for each in api.parameters)
    for name, value in fields.items():
        name = str(name)
        if parameter := here.get(name) or here.get(f"{name}[]") or here.get(name.removesuffix("[]")):
            bound.given[parameter.name] = _from_text(value, parameter.shape) if as_text else value
        elif as_text and (parameter := here.get(name.partition("[")[0])):  # `filter[name]=x` sets a field of `filter`
            bound.given[parameter.name] = Symbol(name)
        elif is_open:
            bound.given.setdefault(name, value)
        elif any(each.wire_name == name for each in api.parameters):
            bound.misplaced.append(name)
        else:
            bound.unknown.append(name)


def _from_text(value: Value, shape: Shape | None) -> Value:
    """A URL or a form carries only text, so `5` and `'5'` are one value: the one of the declared type."""
    types = shape.types if shape else ()
    if shape and "array" in types and (isinstance(value, list) or len({*types} - {"null"}) == 1) and is_known(value):
        items = value if isinstance(value, list) else re.split(r"[,|]", value) if isinstance(value, str) else [value]
        return [_from_text(item, shape.items) for item in items]
    if not isinstance(value, str | int | float):
        return value
    if shape and "object" in types:
        return Symbol("object")
    text = str(value).lower() if isinstance(value, bool) else str(value)[:1000] if not isinstance(value, str) else value
    for choice in shape.choices if shape else ():
        if text == (str(choice).lower() if isinstance(choice, bool) else str(choice)):
            return choice
    if text.lower() in ("true", "false") and "string" not in types:
        return text.lower() == "true"
    if text in ("0", "1") and types == ("boolean",):
        return text == "1"
    if (number := _NUMBER.fullmatch(text)) and ("string" not in types or {"integer", "number"} & {*types}):
        return float(text) if number.group(1) else int(text)
    return text

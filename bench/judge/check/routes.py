"""Checking HTTP requests against a catalog's operations."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from apizoo.entries import Route
from apizoo.model import Parameter, Shape
from apizoo.reading.clients import is_on_client
from apizoo.reading.expressions import HOLE, Expression, Name, Value
from apizoo.reading.tools.call import ToolCall
from apizoo.reading.uses import HttpRequest, Use
from apizoo.reading.values import is_known
from apizoo.routes import PATH_PARAMETER
from bench.judge.check.arguments import check_arguments
from bench.judge.check.binding import Bound
from bench.judge.check.result import Checked, Depth, absent
from bench.judge.check.route_index import PathMatch, RouteIndex, split_url
from bench.judge.check.tools import check_tool_call
from bench.judge.nearest import NameIndex, is_near
from bench.judge.reasons import Reason

_RIVALS_COMPARED = 200
_NUMBER = re.compile(r"-?\d{1,30}(\.\d{1,30})?")
_ASKS_FOR_A_VALUE = re.compile(r"[A-Z][A-Z_]+|(?i:your|my)[-_].*|.*(?:[-_]id|Id|ID)|id")


class RouteChecker:
    def __init__(self, routes: Sequence[Route], servers: Sequence[str]) -> None:
        self._index = RouteIndex(routes, servers)
        self._as_tools = {name: route for route in routes for name in (*route.aliases, route.id)}
        self._names = NameIndex([route.id for route in routes])

    def check(self, uses: Sequence[Use]) -> list[Checked | None]:
        return [self._check(use) for use in uses]

    def knows(self, callee: Expression) -> bool:
        return is_on_client(callee)

    def nearest(self, name: str) -> tuple[str, ...]:
        return self._names.nearest(name)

    def _check(self, use: Use) -> Checked | None:
        if isinstance(use, ToolCall) and use.name:
            return check_tool_call(use, self._as_tools.get(use.name), self._names)
        paths = self._index.paths(use.url) if isinstance(use, HttpRequest) else None
        return self._check_request(use, paths) if paths and isinstance(use, HttpRequest) else None

    def _check_request(self, request: HttpRequest, paths: list[str]) -> Checked:
        name = f"{request.method or '?'} {paths[0].replace(HOLE, '{}') or '/'}"
        if request.method is None or (not split_url(request.url)[1].strip("/" + HOLE) and HOLE in request.url):
            explanation = "the request's method or URL is left to a variable"
            return Checked(request, "unchecked", Reason.MISSING_ARGUMENT, name, explanation)
        matches = [match for path in paths for match in self._index.matches(path)]
        for match in matches:
            if (route := match.routes.get(request.method)) and not _is_misspelt_literal(route, match):
                return check_arguments(request, route.id, route, _bind(route, match, request))
        guesses = (match for path in paths if HOLE in path for match in self._index.matches(path, guess=True))
        if any(request.method in match.routes for match in guesses):
            explanation = "a part of the path that decides the operation is left to a variable"
            return Checked(request, "unchecked", Reason.MISSING_ARGUMENT, name, explanation)
        others = (match.routes for match in matches[:1] if request.method not in match.routes)
        same_path = [route.id for routes in others for route in routes.values()]
        suggestions = tuple(dict.fromkeys([*same_path, *self._names.nearest(name)]))[:3]
        checked = absent(request, name, f"the API has no operation {name}", suggestions)
        checked.depth = Depth.TARGET
        return checked


def _is_misspelt_literal(route: Route, match: PathMatch) -> bool:
    """`/pet/findByColour` is no value for `/pet/{integer}`: it imitates `/pet/findByStatus`."""
    return any(
        is_near(value, rival)
        for parameter, value, rivals in _path_values(route, match)
        if isinstance(value, str) and not _takes_text(parameter)
        for rival in islice(rivals, _RIVALS_COMPARED)
    )


def _path_values(route: Route, match: PathMatch) -> list[tuple[Parameter, Value, Iterable[str]]]:
    declared = {parameter.name: parameter for parameter in route.parameters if parameter.location == "path"}
    found = []
    for name, text, rivals in zip(PATH_PARAMETER.findall(route.path), match.values, match.rivals, strict=False):
        parameter = declared.get(name, Parameter(name))
        value = _from_text(text, parameter.shape)
        asks_for_a_number = not _takes_text(parameter) and _ASKS_FOR_A_VALUE.fullmatch(text)
        is_open = HOLE in text or text == name or asks_for_a_number
        found.append((parameter, Name(name, "variable") if is_open else value, rivals))
    return found


def _takes_text(parameter: Parameter) -> bool:
    return not parameter.shape or not parameter.shape.types or "string" in parameter.shape.types


def _bind(route: Route, match: PathMatch, request: HttpRequest) -> Bound:
    bound = Bound({parameter.name: value for parameter, value, _ in _path_values(route, match)})
    body = request.body
    _bind_fields(bound, route, "query", {k: v for k, v in request.query.items() if v is not None}, as_text=True)
    payload = next((parameter for parameter in route.parameters if parameter.location == "payload"), None)
    if payload and body is not None:
        bound.given[payload.name] = body
    elif isinstance(body, dict):
        _bind_fields(bound, route, "body", body, as_text=request.body_is_form)
    unseen = {
        "header",
        *([] if request.query_is_whole else ["query", "any"]),
        *([] if is_known(body) else ["body", "any"]),
    }
    bound.missing = [
        parameter.name
        for parameter in route.parameters
        if parameter.required
        and parameter.name not in bound.given
        and parameter.location not in unseen
        and parameter.wire_name not in bound.misplaced
    ]
    bound.is_whole = request.query_is_whole and is_known(body)
    bound.unseen = [parameter.name for parameter in route.parameters if parameter.location in unseen]
    return bound


def _bind_fields(bound: Bound, route: Route, location: str, fields: dict[str, Value], *, as_text: bool) -> None:
    here = {
        each.wire_name: each
        for each in route.parameters
        if each.location in (location, "any") and each.kind != "var_keyword"
    }
    is_open = any(each.kind == "var_keyword" and each.location in (location, "any") for each in route.parameters)
    for name, value in fields.items():
        name = str(name)
        if parameter := here.get(name) or here.get(f"{name}[]") or here.get(name.removesuffix("[]")):
            bound.given[parameter.name] = _from_text(value, parameter.shape) if as_text else value
        elif as_text and (parameter := here.get(name.partition("[")[0])):  # `filter[name]=x` sets a field of `filter`
            bound.given[parameter.name] = Name(name, "variable")
        elif is_open:
            bound.given.setdefault(name, value)
            bound.undeclared.append(name)
        elif any(each.wire_name == name for each in route.parameters):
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
        return Name("object", "variable")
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

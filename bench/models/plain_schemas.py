"""Tools' schemas for a server that refuses an array without `items`, or alternatives at the top.

Only the model sees these. Its answer is judged against each schema as it was written.
"""

import json
from dataclasses import replace
from typing import Any

from bench.models.protocol import Request
from bench.models.tool_names import DATA_KEYWORDS

_COMBINATIONS = ("allOf", "anyOf", "oneOf")
_NOT_AT_THE_TOP = (*_COMBINATIONS, "enum", "const", "not")


def with_plain_schemas(request: Request) -> Request:
    return replace(request, tools=tuple(tool | {"function": _plain(tool["function"])} for tool in request.tools))


def _plain(function: dict[str, Any]) -> dict[str, Any]:
    """What leaves the schema is told in the description."""
    schema = function.get("parameters", {})
    plain = {keyword: value for keyword, value in schema.items() if keyword not in _NOT_AT_THE_TOP}
    plain |= {"type": "object", "properties": _properties(schema, schema, ())}
    function = function | {"parameters": _with_items(plain)}
    if removed := {keyword: schema[keyword] for keyword in _NOT_AT_THE_TOP if keyword in schema}:
        rule = f"The arguments must also fit this schema: {json.dumps(removed, ensure_ascii=False)}"
        function["description"] = f"{function.get('description', '')} {rule}".strip()
    return function


def _properties(schema: Any, root: dict[str, Any], followed: tuple[str, ...]) -> dict[str, Any]:
    """Its own, and those of all that it combines. One that these define differently may be any of them."""
    if not isinstance(schema, dict):
        return {}
    parts = [part for keyword in _COMBINATIONS for part in schema.get(keyword, ())]
    if (reference := schema.get("$ref")) and reference not in followed:
        definitions = root.get("$defs") or root.get("definitions") or {}
        parts.append(definitions.get(reference.rpartition("/")[2]))
        followed = (*followed, reference)
    forms: dict[str, list[Any]] = {}
    for part in parts:
        for name, form in _properties(part, root, followed).items():
            if form not in forms.setdefault(name, []):
                forms[name].append(form)
    combined = {name: {"anyOf": each} if each[1:] else each[0] for name, each in forms.items()}
    return {**combined, **schema.get("properties", {})}


def _with_items(schema: Any) -> Any:
    if isinstance(schema, list):
        return [*map(_with_items, schema)]
    if not isinstance(schema, dict):
        return schema
    result = dict(schema)
    for keyword, value in schema.items():
        if keyword == "properties" and isinstance(value, dict):
            result[keyword] = {name: _with_items(each) for name, each in value.items()}
        elif keyword not in DATA_KEYWORDS:
            result[keyword] = _with_items(value)
    types = schema.get("type")
    if "array" in (types if isinstance(types, list) else [types]):
        result.setdefault("items", {})
    return result

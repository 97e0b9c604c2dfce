"""Gemini's `Schema`, a subset of OpenAPI's in protocol buffers' spelling, as JSON Schema."""

import re
from typing import Any

_COUNTS = ("minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties")
_WHOLE_NUMBER = re.compile(r"-?[0-9]{1,19}")


def json_schema(schema: Any) -> Any:
    if isinstance(schema, list):
        return [*map(json_schema, schema)]
    if not isinstance(schema, dict):
        return schema
    found = {_camel_case(name): value for name, value in schema.items() if value is not None}
    for name, value in found.items():
        if name in ("properties", "defs") and isinstance(value, dict):
            found[name] = {key: json_schema(each) for key, each in value.items()}
        elif name in ("items", "anyOf", "additionalProperties"):
            found[name] = json_schema(value)
        elif name in _COUNTS:
            found[name] = _number(value)
    if "ref" in found:
        found["$ref"] = found.pop("ref")
    if isinstance(kind := found.get("type"), str):
        found["type"] = kind.lower()
    if found.get("type") == "type_unspecified":
        del found["type"]
    if found.get("type") in ("integer", "number") and isinstance(found.get("enum"), list):
        found["enum"] = [*map(_number, found["enum"])]  # its choices are always text
    return found


def _camel_case(name: str) -> str:
    return re.sub(r"_([a-z])", lambda match: match[1].upper(), name)


def _number(value: Any) -> Any:
    return int(value) if isinstance(value, str) and _WHOLE_NUMBER.fullmatch(value) else value

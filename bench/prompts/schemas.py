"""A tool's schema as a model gets it: as it was written, but for type names that servers would refuse."""

import json
from typing import Any

from apizoo.json_types import TYPES, type_name

Schema = dict[str, Any]

_SCHEMAS = """items prefixItems additionalItems contains additionalProperties unevaluatedProperties unevaluatedItems
    propertyNames not if then else allOf anyOf oneOf""".split()
_SCHEMA_MAPS = ("properties", "patternProperties", "dependentSchemas", "$defs", "definitions")
_LANGUAGES = {"java": "Java", "javascript": "JavaScript"}


def offered_schema(schema: Schema) -> Schema:
    offered: Schema = _with_json_types(schema)
    return {"type": "object", **offered} if offered else {"type": "object", "properties": {}}


def _with_json_types(schema: Any) -> Any:
    if isinstance(schema, list):
        return [*map(_with_json_types, schema)]
    if not isinstance(schema, dict):
        return schema
    result = {}
    for key, value in schema.items():
        if key in _SCHEMAS:
            result[key] = _with_json_types(value)
        elif key in _SCHEMA_MAPS and isinstance(value, dict):
            result[key] = {name: _with_json_types(each) for name, each in value.items()}
        elif key != "type":
            result[key] = value
        elif {*(names := [*map(type_name, value if isinstance(value, list) else [value])])} <= {*TYPES}:
            result[key] = names if isinstance(value, list) else names[0]
    return result


def as_source_text(schema: Schema, language: str) -> Schema:
    """For a tool whose arguments are source text: each is a string, and its description says of what."""
    properties = {name: _source_property(each, language) for name, each in schema.get("properties", {}).items()}
    return schema | {"properties": properties}


def _source_property(schema: Schema, language: str) -> Schema:
    kind = "expression" if schema.get("type", "any") == "any" else schema["type"]
    inner = {key: schema[key] for key in ("items", "properties") if key in schema}
    written = f"Write it as the source text of a {_LANGUAGES[language]} {kind}"
    written += f", with {json.dumps(inner)}." if inner else "."
    kept = {key: value for key, value in schema.items() if key not in (*inner, "required")}
    return kept | {"type": "string", "description": f"{schema.get('description', '')} {written}".strip()}

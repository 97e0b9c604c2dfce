"""The schema of a tool whose arguments are source text."""

import json
from typing import Any

Schema = dict[str, Any]

_LANGUAGES = {"java": "Java", "javascript": "JavaScript"}


def as_source_text(schema: Schema, language: str) -> Schema:
    """Each argument is a string, and its description says of what."""
    properties = {name: _source_property(each, language) for name, each in schema.get("properties", {}).items()}
    return schema | {"properties": properties}


def _source_property(schema: Schema, language: str) -> Schema:
    kind = "expression" if schema.get("type", "any") == "any" else schema["type"]
    inner = {key: schema[key] for key in ("items", "properties") if key in schema}
    written = f"Write it as the source text of a {_LANGUAGES[language]} {kind}"
    written += f", with {json.dumps(inner)}." if inner else "."
    kept = {key: value for key, value in schema.items() if key not in (*inner, "required")}
    return kept | {"type": "string", "description": f"{schema.get('description', '')} {written}".strip()}

"""Tool lists: OpenAI's and Anthropic's function schemas, and MCP `tools/list` replies."""

import re
from functools import partial
from pathlib import Path
from typing import Any

from apizoo.formats.json_schema import SchemaReader, follow_pointer
from apizoo.model import Api, Catalog, Note
from apizoo.signature import own_call

_SCHEMA_KEYS = ("parameters", "inputSchema", "input_schema")


def is_tool_list(document: Any) -> bool:
    return any(_function(entry).get("name") and "api_call" not in entry for entry in _entries(document))


def read_tools(document: Any, path: Path) -> Catalog:
    apis: dict[str, Api] = {}
    notes = []
    for number, entry in enumerate(_entries(document), 1):
        function = _function(entry)
        name = function.get("name")
        if not isinstance(name, str) or not name.strip():
            notes.append(Note("skipped", str(number), "it is not a function with a name"))
        elif (name := name.strip()) in apis:
            notes.append(Note("skipped", str(number), f"an earlier tool is also named {name}"))
        else:
            apis[name] = _api(name, function)
    return Catalog(path.stem, "signatures", _library(path), tuple(apis.values()), closed=True, notes=tuple(notes))


def _entries(document: Any) -> list[Any]:
    if isinstance(document, dict):
        reply = document["result"] if isinstance(document.get("result"), dict) else document
        document = reply.get("tools", reply.get("functions", [reply] if "function" in reply else None))
    return document if isinstance(document, list) else []


def _function(entry: Any) -> dict[str, Any]:
    function = entry.get("function", entry) if isinstance(entry, dict) else None
    return function if isinstance(function, dict) else {}


def _api(name: str, function: dict[str, Any]) -> Api:
    schema = next((function[key] for key in _SCHEMA_KEYS if key in function), None)
    reader = SchemaReader(partial(_local_reference, schema))
    parameters = reader.parameters(schema)
    return Api(
        id=name,
        call=own_call(name, parameters),
        description=str(function.get("description") or "").strip(),
        parameters=parameters,
        title=str(function.get("title") or ""),
        schema=schema if isinstance(schema, dict) else None,
    )


def _local_reference(schema: Any, pointer: str) -> Any:
    return follow_pointer(schema, pointer) if pointer.startswith("#") else None


def _library(path: Path) -> str:
    """`github.tools.json` holds "the github tools"."""
    words = [word for word in re.split(r"[\W_]+", path.stem) if word.lower() not in ("", "tool", "tools", "list")]
    return " ".join(["the", *words, "tools"])

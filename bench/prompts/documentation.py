"""An API as a retriever indexes it, as a prompt shows it, and as a native tool."""

import json
import textwrap
from typing import Any

from apizoo.model import Api, Parameter, Shape, domain_key
from apizoo.reading.python.program import default_value
from apizoo.reading.values import is_known
from apizoo.signature import show_parameter
from bench.prompts.schemas import offered_schema
from retrievers import Document

_SHOWN_DESCRIPTION = 200
_DESCRIBED_PARAMETERS = 4
_SHOWN_PARAMETER_DESCRIPTION = 80


def as_document(api: Api) -> Document:
    subject = api.domains[0] if api.domains else ""
    name = "" if api.resource else api.id
    summary = ". ".join(filter(None, [name, subject, api.title, api.description[:1000]])) or api.call
    described = (f"{parameter.wire_name} {parameter.description}" for parameter in api.parameters)
    text = "\n".join([api.id, *api.domains, api.title, api.call, api.description, api.details, *described])
    return Document(api.id, api.wordings or (summary,), text, domain_key(subject))


def show_tool(api: Api) -> str:
    """For a prompt that itself says how calls are written."""
    return "\n".join(filter(None, [f"Tool: {api.id}", api.description or api.title, _show_schema(api)]))


def _show_schema(api: Api) -> str:
    return f"Parameters: {json.dumps(as_tool(api)['function']['parameters'], ensure_ascii=False)}"


def show_api(api: Api) -> str:
    """Short, since a small model's time goes with the prompt's length. A tool's schema is shown whole."""
    if api.schema:
        return "\n".join(filter(None, [api.description or api.title, api.call, _show_schema(api)]))
    lines = [_shorten(api.description or api.title, _SHOWN_DESCRIPTION), api.call]
    informative = [each for each in api.parameters if each.location != "header" and each.kind != "var_keyword"]
    informative = [each for each in informative if not each.required or each.shape or each.description]
    informative.sort(key=lambda each: not each.required)
    described = [each for each in informative if each.description][:_DESCRIBED_PARAMETERS]
    for parameter in described:
        lines.append(f"  {show_parameter(parameter)}: {_shorten(parameter.description, _SHOWN_PARAMETER_DESCRIPTION)}")
    for title, required in (("Required", True), ("Optional", False)):
        if shown := [
            show_parameter(each) for each in informative if each.required == required and each not in described
        ]:
            lines.append(f"{title}: {', '.join(shown)}")
    return "\n".join(filter(None, lines))


def _shorten(text: str, width: int) -> str:
    short = textwrap.shorten(text[: 4 * width], width, placeholder=" ...")
    return text[:width] + " ..." if short == "..." else short  # a script without spaces is one long word


def as_tool(api: Api) -> dict[str, Any]:
    schema = offered_schema(api.schema) if api.schema else _object_schema(api.parameters)
    return {"type": "function", "function": {"name": api.id, "description": api.description, "parameters": schema}}


def _object_schema(parameters: tuple[Parameter, ...]) -> dict[str, Any]:
    named = [parameter for parameter in parameters if parameter.kind != "var_keyword"]
    return {
        "type": "object",
        "properties": {parameter.name: _property(parameter) for parameter in named},
        "required": [parameter.name for parameter in named if parameter.required],
        "additionalProperties": len(named) < len(parameters),
    }


def _property(parameter: Parameter) -> dict[str, Any]:
    schema = _schema(Shape(types=("array",)) if parameter.kind == "var_positional" else parameter.shape)
    if parameter.description:
        schema["description"] = parameter.description
    default = default_value(parameter.default) if parameter.default is not None else ...
    if is_known(default) and isinstance(default, str | int | float | None):
        schema["default"] = default
    return schema


def _schema(shape: Shape | None) -> dict[str, Any]:
    if shape is None:
        return {}
    schema = _object_schema(shape.fields) if shape.fields else {}
    if shape.types:
        schema["type"] = list(shape.types) if len(shape.types) > 1 else shape.types[0]
    if shape.choices:
        schema["enum"] = list(shape.choices)
    if "array" in shape.types:
        schema["items"] = _schema(shape.items)
    return schema

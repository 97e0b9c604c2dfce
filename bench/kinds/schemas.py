"""Parameters as a JSON Schema."""

from typing import Any

from apizoo.model import Parameter, Shape
from apizoo.reading.python.program import default_value
from apizoo.reading.values import is_known


def object_schema(parameters: tuple[Parameter, ...]) -> dict[str, Any]:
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
    schema = object_schema(shape.fields) if shape.fields else {}
    if shape.types:
        schema["type"] = list(shape.types) if len(shape.types) > 1 else shape.types[0]
    if shape.choices:
        schema["enum"] = list(shape.choices)
    if "array" in shape.types:
        schema["items"] = _schema(shape.items)
    return schema

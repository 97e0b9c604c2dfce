"""Writing an API's signature the way Python's documentation does."""

from collections.abc import Sequence

from apizoo.model import Parameter

_SHORT_TYPES = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "array": "list", "object": "dict", "null": "None"}
_SHOWN_CHOICES = 12


def show_signature(callee: str, parameters: Sequence[Parameter]) -> str:
    parts: list[str] = []
    starred = False
    for index, parameter in enumerate(parameters):
        if parameter.kind == "keyword_only" and not starred:
            parts.append("*")
        starred = starred or parameter.kind in ("keyword_only", "var_positional")
        parts.append(show_parameter(parameter))
        following = parameters[index + 1].kind if index + 1 < len(parameters) else None
        if parameter.kind == "positional_only" and following != "positional_only":
            parts.append("/")
    return f"{callee}({', '.join(parts)})"


def show_parameter(parameter: Parameter) -> str:
    if parameter.kind.startswith("var"):
        return ("*" if parameter.kind == "var_positional" else "**") + parameter.name
    text, shape = parameter.name, parameter.shape
    if shape and shape.choices:
        choices = [*map(repr, shape.choices[:_SHOWN_CHOICES]), *["..."] * (len(shape.choices) > _SHOWN_CHOICES)]
        text += ": " + " | ".join(choices)
    elif shape and shape.types:
        text += ": " + " | ".join(_SHORT_TYPES[name] for name in shape.types)
    if parameter.required:
        return text
    return text + (" = " if ":" in text else "=") + (parameter.default or "...")

"""Writing an API down: its plainest valid call, and its parameters."""

import keyword
import re
from collections.abc import Sequence
from dataclasses import replace

from apizoo.model import Parameter
from apizoo.reading.python.odd_names import is_plain_name

_SHORT_TYPES = {
    "string": "str",
    "integer": "int",
    "number": "float",
    "boolean": "bool",
    "array": "list",
    "object": "dict",
    "null": "None",
}
_SHOWN_CHOICES = 12
_ORDER = ("positional_only", "positional", "var_positional", "keyword_only", "var_keyword")


def variable_for(name: str) -> str:
    variable = re.sub(r"\W+", "_", name).strip("_") or "value"
    return f"{variable}_" if keyword.iskeyword(variable) else f"_{variable}" if variable[0].isdigit() else variable


def own_call(callee: str, parameters: Sequence[Parameter]) -> str:
    """A call with a variable for each required parameter."""
    arguments: list[str] = []
    by_name: list[str] = []
    in_order = True
    for parameter in parameters:
        if parameter.kind == "var_positional" and in_order:
            arguments.append(f"*{parameter.name}")
        in_order = in_order and parameter.required and parameter.kind.startswith("positional")
        if parameter.required:
            (arguments if in_order else by_name).append(variable_for(parameter.name) if in_order else parameter.name)
    return f"{callee}({', '.join([*arguments, *keyword_arguments(by_name)])})"


def keyword_arguments(names: Sequence[str]) -> list[str]:
    """`name=name` for each; those that Python cannot spell go in a `**{…}`."""
    odd = ", ".join(f"{name!r}: {variable_for(name)}" for name in names if not is_plain_name(name))
    return [*(f"{name}={name}" for name in names if is_plain_name(name)), *([f"**{{{odd}}}"] if odd else [])]


def show_parameter(parameter: Parameter) -> str:
    if parameter.kind.startswith("var"):
        return ("*" if parameter.kind == "var_positional" else "**") + parameter.name
    text, shape = parameter.wire_name, parameter.shape
    if shape and shape.choices:
        choices = [*map(repr, shape.choices[:_SHOWN_CHOICES])]
        if len(shape.choices) > _SHOWN_CHOICES:
            choices.append("...")
        text += ": " + " | ".join(choices)
    elif shape and shape.types:
        text += ": " + " | ".join(_SHORT_TYPES.get(name, name) for name in shape.types)
    if parameter.default is not None:
        text += (" = " if ":" in text else "=") + parameter.default
    place = "by position" if parameter.kind == "positional_only" else parameter.location.removeprefix("any")
    return f"{text} ({place})" if place else text


def show_signature(callee: str, parameters: Sequence[Parameter]) -> str:
    """As Python shows one, with `...` for a default that is no literal."""
    shown, takes_positions = [], True
    for each in sorted(parameters, key=lambda each: _ORDER.index(each.kind)):
        if takes_positions and each.kind == "keyword_only":
            shown.append("*")
        takes_positions = each.kind.startswith("positional")
        is_optional = not each.required and each.default is None and not each.kind.startswith("var")
        shown.append(show_parameter(replace(each, default="...") if is_optional else each))
    return f"{callee}({', '.join(shown)})"

"""Tool calls: native ones, and `{"name": …, "arguments": …}` written in an answer's text."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from apizoo.calls.call import Call
from apizoo.calls.damage import undo_escapes
from apizoo.calls.dialect import Dialect
from apizoo.calls.reading import Reading, read_value
from apizoo.calls.syntax import MAX_NESTING, closing_bracket, too_deep

_ARGUMENT_KEYS = ("arguments", "parameters")
_OPENING = re.compile(r"""\{\s*+(?:\\++n\s*+)?\\*+['"\u201c](?:name|arguments|parameters|type|id)\\*+['"\u201d]\s*+:""")
_NAME = re.compile(r"""['"]name['"]\s*+:\s*+['"]([^'"\n]++)""")
_HAS_ARGUMENTS = re.compile(r"""['"]arguments['"]\s*+:|['"]name['"][^{}]{1,200}['"]parameters['"]\s*+:""")


def read_native(tool_calls: Iterable[Mapping[str, Any]]) -> Reading:
    reading = Reading()
    for tool_call in tool_calls:
        _add(reading, tool_call)
    return reading


def read_written(text: str, dialect: Dialect) -> Reading:
    """An object that is a request's body, a call's argument or a variable's value is no tool call."""
    reading = Reading()
    if "arguments" not in text and "parameters" not in text:
        return reading
    text, position = dialect.mangle(text), 0
    while opening := _OPENING.search(text, position):
        position = closing_bracket(text, opening.start(), len(text)) or len(text)
        if text[max(0, opening.start() - 40) : opening.start()].rstrip().endswith(("=", "(")):
            continue
        source = text[opening.start() : position]
        value = _decode(source) or _decode(source := undo_escapes(source))
        if isinstance(value, dict):
            function = value.get("function", value)
            if isinstance(function, dict) and "name" in function and any(k in function for k in _ARGUMENT_KEYS):
                _add(reading, function)
        elif _HAS_ARGUMENTS.search(source) and (name := _NAME.search(source)):
            reading.attempts.append(name.group(1))
    return reading


def _add(reading: Reading, tool_call: Mapping[str, Any]) -> None:
    function = tool_call["function"] if isinstance(tool_call.get("function"), dict) else tool_call
    name = function.get("name")
    arguments: Any = next((function[key] for key in _ARGUMENT_KEYS if function.get(key)), {})
    if isinstance(arguments, str):
        arguments = _decode(arguments)
    if isinstance(name, str) and isinstance(arguments, dict):
        _check_nesting(arguments)
        keywords = {str(key): value for key, value in arguments.items()}
        reading.calls.append(Call(name, (), keywords, origin="tool", written=name))
    else:
        reading.attempts.append(str(name))


def _decode(source: str) -> dict[Any, Any] | None:
    """A JSON object, or Python's spelling of one."""
    try:
        value = json.loads(source)
    except RecursionError:
        raise too_deep() from None
    except ValueError:
        value = read_value(source.strip())
    return value if isinstance(value, dict) else None


def _check_nesting(value: object, depth: int = 0) -> None:
    if depth > MAX_NESTING:
        raise too_deep()
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        _check_nesting(item, depth + 1)

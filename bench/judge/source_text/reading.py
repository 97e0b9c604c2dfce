"""An answer's calls, with the values that their source text stands for."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from apizoo.reading.answer import Answer
from apizoo.reading.fences import fenced_blocks
from apizoo.reading.tools import ToolCall, Untyped, find_written
from bench.judge.source_text.syntax import first_call
from bench.judge.source_text.values import argument_text, typed_value

Properties = Mapping[str, Mapping[str, Any]]  # of each tool, the schemas of its parameters


def with_source_values(answer: Answer, properties: Properties, language: str) -> Answer:
    """Text in which no call is found is left to the other readers."""
    calls = answer.tool_calls or _written(answer) or _as_source(answer, properties, language)
    return answer._replace(tool_calls=tuple(_typed(call, properties, language) for call in calls))


def _written(answer: Answer) -> list[ToolCall]:
    calls = (each for each in find_written(answer.text) if isinstance(each, ToolCall))
    return [replace(call, span=call.span and answer.said.span(*call.span)) for call in calls]


def _as_source(answer: Answer, properties: Properties, language: str) -> list[ToolCall]:
    text = answer.text
    code = next((text[block.start : block.end] for block in fenced_blocks(text)), text).strip("`\n ")
    code = code[1:-1] if code.startswith("[") and code.endswith("]") else code
    call = first_call(code, language)
    if call is None or call.node.byte_range != (0, len(code.strip(";").encode(errors="replace"))):
        return []
    names = [*properties.get(call.name, ())][: len(call.positional)]
    given = dict([*zip(names, call.positional, strict=False), *call.keywords])
    if call.name in properties and len(given) < len(call.positional) + len(call.keywords):
        return []
    start = text.find(code)
    arguments: dict[str, object] = {name: argument_text(node) for name, node in given.items()}
    return [ToolCall(call.name, arguments, answer.said.span(start, start + len(code)))]


def _typed(call: ToolCall, properties: Properties, language: str) -> ToolCall:
    if call.arguments is None:
        return call
    arguments = dict(call.arguments)
    for name, schema in properties.get(call.name or "", {}).items():
        value = arguments.get(name)
        if isinstance(value, str | Untyped) and isinstance(schema, dict):
            text = value if isinstance(value, str) else value.text
            arguments[name] = typed_value(text, schema.get("type", "any"), language)
    return replace(call, arguments=arguments)

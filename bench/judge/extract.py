"""Finding an answer's calls: the first part of it that holds or attempts one."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from apizoo.calls.dialect import Dialect
from apizoo.calls.reading import Reading, read_calls
from apizoo.calls.scope import Scope
from apizoo.calls.syntax import DOTTED, TooComplexError, parse
from bench.judge.elsewhere import Elsewhere
from bench.judge.parts import code_parts, drop_reasoning, field_value, fields
from bench.judge.tool_calls import read_native, read_written

MAX_ANSWER_CHARACTERS = 200_000

_STARTS_AS_CODE = re.compile(rf"\s*+(?:#|import |from |def |{DOTTED}(?:\(| *= ))")


def extract(
    text: str, dialect: Dialect, tool_calls: Sequence[Mapping[str, Any]] = ()
) -> tuple[str, Reading]:
    """The name of the part that is judged, and what it holds."""
    for part, reading in _readings(text, dialect, tool_calls):
        if reading.calls or reading.attempts:
            return part, reading
    return "text", Reading()


def _readings(
    text: str, dialect: Dialect, tool_calls: Sequence[Mapping[str, Any]]
) -> Iterator[tuple[str, Reading]]:
    if tool_calls:
        yield "tool calls", read_native(tool_calls)
    text = drop_reasoning(text).replace("\r\n", "\n")
    if len(text) > MAX_ANSWER_CHARACTERS:
        raise TooComplexError(f"it is longer than {MAX_ANSWER_CHARACTERS:,} characters")
    elsewhere = Elsewhere(text).find
    # In a program, what looks like a field or a tool call is a dict, a string or a comment.
    if _is_program(text):
        yield "code", read_calls(text, dialect, Scope(elsewhere))
    yield "tool calls", read_written(text, dialect)
    for name, start, end in fields(text):
        if name == "apicall":
            yield "api_call field", read_calls(field_value(text[start:end]), dialect, Scope(elsewhere))
            break
    scope, code = Scope(elsewhere), Reading()
    for part in code_parts(text):
        reading = read_calls(part, dialect, scope)
        code.calls += reading.calls
        code.attempts += reading.attempts
    yield "code", code
    yield "text", read_calls(text, dialect, Scope(elsewhere), running_text=True)


def _is_program(text: str) -> bool:
    body = parse(text) if _STARTS_AS_CODE.match(text) and "\\n" not in text.partition("\n")[0][:200] else None
    return bool(body) and not any(isinstance(node, ast.AnnAssign) and not node.value for node in body or ())

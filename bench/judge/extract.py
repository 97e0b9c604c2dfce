"""Finding an answer's calls: the first part of it that holds or attempts one."""

import ast
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from apizoo.calls.dialect import Dialect
from apizoo.calls.reading import Reading, read_calls
from apizoo.calls.scope import Binding, Scope
from apizoo.calls.syntax import DOTTED, TooComplexError, parse
from apizoo.reading.answer import Answer
from bench.judge.elsewhere import Elsewhere
from bench.judge.parts import code_parts, field_value, fields
from bench.judge.tool_calls import read_native, read_written

MAX_ANSWER_CHARACTERS = 200_000

_KEPT_FIELDS = 4096
_KEPT_LENGTH = 500
_STARTS_AS_CODE = re.compile(rf"\s*+(?:#|import |from |def |{DOTTED}(?:\(| *= ))")


class Extractor:
    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        # Answers repeat a few calls over and over. Each is kept with the imports that it was read under.
        self._fields: dict[str, tuple[dict[str, Binding | None], Reading]] = {}

    def extract(self, text: str, tool_calls: Sequence[Mapping[str, Any]] = ()) -> tuple[str, Reading]:
        """The name of the part that is judged, and what it holds."""
        for part, reading in self._readings(text, tool_calls):
            if reading.calls or reading.attempts:
                return part, reading
        return "text", Reading()

    def _readings(self, text: str, tool_calls: Sequence[Mapping[str, Any]]) -> Iterator[tuple[str, Reading]]:
        dialect = self._dialect
        if tool_calls:
            yield "tool calls", read_native(tool_calls)
        text = Answer.of(text).text.replace("\r\n", "\n")
        if len(text) > MAX_ANSWER_CHARACTERS:
            raise TooComplexError(f"it is longer than {MAX_ANSWER_CHARACTERS:,} characters")
        elsewhere = Elsewhere(text).find
        # In a program, what looks like a field or a tool call is a dict, a string or a comment.
        if _is_program(text):
            yield "code", read_calls(text, dialect, Scope(elsewhere))
        yield "tool calls", read_written(text, dialect)
        for name, start, end in fields(text):
            if name == "apicall":
                yield "api_call field", self._read_field(text[start:end], elsewhere)
                break
        scope, code = Scope(elsewhere), Reading()
        for part in code_parts(text):
            reading = read_calls(part, dialect, scope)
            code.calls += reading.calls
            code.attempts += reading.attempts
        yield "code", code
        yield "text", read_calls(text, dialect, Scope(elsewhere), running_text=True)

    def _read_field(self, value: str, elsewhere: Callable[[str], Binding | None]) -> Reading:
        kept = self._fields.get(value)
        if kept and all(elsewhere(name) == binding for name, binding in kept[0].items()):
            return kept[1]
        looked_up: dict[str, Binding | None] = {}
        scope = Scope(lambda name: looked_up.setdefault(name, elsewhere(name)))
        reading = read_calls(field_value(value), self._dialect, scope)
        if len(self._fields) == _KEPT_FIELDS:
            self._fields.clear()
        if len(value) < _KEPT_LENGTH and all(each is None or each.origin == "import" for each in looked_up.values()):
            self._fields[value] = looked_up, reading
        return reading


def _is_program(text: str) -> bool:
    body = parse(text) if _STARTS_AS_CODE.match(text) and "\\n" not in text.partition("\n")[0][:200] else None
    return bool(body) and not any(isinstance(node, ast.AnnAssign) and not node.value for node in body or ())

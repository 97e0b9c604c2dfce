"""Parsing code that should be whole and right, of any version of Python 3."""

import ast

from apizoo.reading.excerpt import Excerpt
from apizoo.reading.limits import TooComplexError
from apizoo.reading.python.newer_syntax import in_older_syntax
from apizoo.reading.python.syntax import Piece, parse
from apizoo.reading.tokens import TOKEN


class NotPythonError(Exception):
    def __init__(self, cause: str, offset: int) -> None:
        super().__init__(f"does not parse: {cause}")
        self.offset = offset  # of its line, in the text that was parsed


def parse_code(code: str) -> Piece:
    """Raises NotPythonError, or TooComplexError."""
    source = Excerpt(code)
    if (body := parse(code)) is None:
        source = in_older_syntax(source)
        if (body := parse(source.text)) is None:
            raise _error(source)
    return Piece(body, source)


def parses(code: Excerpt) -> bool:
    try:
        parse_code(code.text)
    except (NotPythonError, TooComplexError):
        return False
    return True


def next_statement(text: str, position: int) -> int | None:
    """Where the next line starts that is within no bracket and no string."""
    depth = 0
    for token in TOKEN.finditer(text, position):
        mark = token.group()
        depth += (mark in "([{") - (mark in ")]}")
        if mark == "\n" and depth <= 0:
            return token.end()
    return None


def _error(source: Excerpt) -> NotPythonError:
    cause, line = "invalid syntax", 1
    try:
        ast.parse(source.text, "<answer>")  # the name under which the parser's warnings are ignored
    except SyntaxError as error:
        cause, line = error.msg, error.lineno or 1
    except ValueError as error:
        cause = str(error)
    offset = sum(len(each) + 1 for each in source.text.split("\n")[: line - 1])
    return NotPythonError(cause, source.origin(min(offset, len(source.text) - 1)))

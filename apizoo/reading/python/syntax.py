"""Parsing without raising, into pieces that know where their nodes were written."""

import ast
import re
import warnings
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

from apizoo.reading.excerpt import Excerpt
from apizoo.reading.limits import too_deep
from apizoo.reading.python.newer_syntax import in_older_syntax
from apizoo.reading.python.odd_names import respell_odd_names

# The parser warns of such things as odd escapes, which are no concern of whoever scores the answer.
_FILE_NAME = "<answer>"
warnings.filterwarnings("ignore", module=_FILE_NAME)
_LINE_BREAK = re.compile(rb"\r\n?|\n")


class Piece(ast.stmt):
    """Nodes that were parsed from one source. It stands among statements, so that pieces can nest."""

    _fields = ("body",)

    def __init__(
        self, body: Sequence[ast.AST], source: Excerpt, *, in_prose: bool = False, tentative: bool = False
    ) -> None:
        self.body = body
        self.source = source
        self.in_prose = in_prose
        self.tentative = tentative  # its calls count only if a catalog knows them

    def start(self, node: ast.expr | ast.alias) -> int:
        """The node's offset in `source`."""
        return self._offset(node.lineno, node.col_offset)

    def end(self, node: ast.expr | ast.alias) -> int:
        return self._offset(node.end_lineno or 1, node.end_col_offset or 0)

    def _offset(self, line: int, byte_column: int) -> int:
        offset = byte_column if line == 1 else self._line_starts[line - 1] + byte_column
        return offset if self.source.text.isascii() else bisect_left(self._character_starts, offset)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(each.end() for each in _LINE_BREAK.finditer(self.source.text.encode()))]

    @cached_property
    def _character_starts(self) -> list[int]:
        return [*accumulate((len(character.encode()) for character in self.source.text), initial=0)]


class Attempt(Piece):
    """The callee, as `source`, of a call that does not parse."""


def parse(source: str) -> list[ast.stmt] | None:
    """The statements of `source`, or None if it is not Python."""
    try:
        return ast.parse(source, _FILE_NAME).body
    except (SyntaxError, ValueError):
        return None
    except (RecursionError, MemoryError):  # how the parser says that its stack is full
        raise too_deep() from None


def parse_piece(source: Excerpt) -> Piece | None:
    """Also code in the syntax of a newer Python, and calls with names that Python cannot spell."""
    body = parse(source.text)
    for rewrite in (in_older_syntax, respell_odd_names):
        if body is None and (rewritten := rewrite(source)) is not source:
            source, body = rewritten, parse(rewritten.text)
    return None if body is None else Piece(body, source)

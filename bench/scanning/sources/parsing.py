"""Parsing code that should be whole and right, of any version of Python 3."""

import ast

from apizoo.reading.excerpt import Excerpt
from apizoo.reading.limits import TooComplexError
from apizoo.reading.python.newer_syntax import in_older_syntax
from apizoo.reading.python.syntax import Piece, parse

_LONGEST_CHAIN = 20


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
    piece = Piece(body, source)
    if code.count("elif") >= _LONGEST_CHAIN:
        _shorten_chains(piece)
    return piece


def parses(code: Excerpt) -> bool:
    try:
        parse_code(code.text)
    except (NotPythonError, TooComplexError):
        return False
    return True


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


def _shorten_chains(tree: ast.AST) -> None:
    """To Python each `elif` is one level deeper. A long chain becomes a shallow tree with the same branches."""
    for node in ast.walk(tree):
        chain = [node] if isinstance(node, ast.If) else []
        while chain and len(rest := chain[-1].orelse) == 1 and isinstance(rest[0], ast.If):
            chain.append(rest[0])
        if len(chain) > _LONGEST_CHAIN:
            # The first tests stay above the others, since they may guard them.
            kept = _LONGEST_CHAIN // 4
            chain[kept - 1].orelse = [_halved(chain[kept:], chain[-1].orelse)]


def _halved(chain: list[ast.If], otherwise: list[ast.stmt]) -> ast.If:
    if len(chain) == 1:
        chain[0].orelse = otherwise
        return chain[0]
    middle = len(chain) // 2
    halves = _halved(chain[:middle], []), _halved(chain[middle:], otherwise)
    return ast.copy_location(ast.If(ast.copy_location(ast.Constant(...), chain[0]), [halves[0]], [halves[1]]), chain[0])

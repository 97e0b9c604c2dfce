"""Python's syntax at its lowest level: parsing without raising, and matching brackets."""

import ast
import re
import warnings

MAX_NESTING = 100

# The parser warns of such things as odd escapes, which are no concern of whoever scores the answer.
_FILE_NAME = "<answer>"
warnings.filterwarnings("ignore", module=_FILE_NAME)

# A string may go unclosed, so that a run of stray quotes is scanned once and not once for each quote.
STRING = (
    r"""'''(?:[^\\]|\\.)*?(?:'''|\\?\Z)|\"\"\"(?:[^\\]|\\.)*?(?:\"\"\"|\\?\Z)"""
    r"""|'(?:[^'\\\n]|\\.)*+'?|"(?:[^"\\\n]|\\.)*+"?"""
)
TOKEN = re.compile(STRING + r"|#[^\n]*|\\\n|[][(){}\n]", re.DOTALL)
NAME = r"[^\W\d]\w*+"
DOTTED = rf"{NAME}(?:\.{NAME})*+"


class TooComplexError(Exception):
    """The text is past a stated limit of size or nesting."""


def parse(source: str) -> list[ast.stmt] | None:
    """The statements of `source`, or None if it is not Python."""
    try:
        return ast.parse(source, _FILE_NAME).body
    except (SyntaxError, ValueError):
        return None
    except (RecursionError, MemoryError):  # how the parser says that its stack is full
        raise too_deep() from None


def too_deep() -> TooComplexError:
    return TooComplexError(f"it nests deeper than {MAX_NESTING} levels")


def closing_bracket(text: str, opening: int, limit: int) -> int | None:
    """The index just past the bracket that closes the one at `opening`, looking no further than `limit`."""
    depth = 0
    for token in TOKEN.finditer(text, opening, limit):
        mark = token.group()
        if mark in "([{":
            depth += 1
        elif mark in ")]}":
            depth -= 1
            if depth == 0:
                return token.end()
    return None

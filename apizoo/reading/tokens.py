"""The lexer for Python and JSON that need not parse: strings, names and brackets."""

import re
from collections.abc import Iterator

JSON_STRING = r'"(?:[^"\\\n]|\\.)*+"'
# A string may go unclosed, so that a run of stray quotes is scanned once and not once for each quote.
STRING = (
    r"""'''(?:[^\\]|\\.)*?(?:'''|\\?\Z)|\"\"\"(?:[^\\]|\\.)*?(?:\"\"\"|\\?\Z)"""
    rf"|'(?:[^'\\\n]|\\.)*+'?|{JSON_STRING}?"
)
TOKEN = re.compile(STRING + r"|#[^\n]*|\\\n|[][(){}\n]", re.DOTALL)
LINE_START = r"(?:^|(?<=`)|(?<=\\n))[ \t]{0,40}+(?:[$!] ?)?"  # of a command
NAME = r"[^\W\d]\w*+"
DOTTED = rf"{NAME}(?:\.{NAME})*+"
CALLEE = rf"(?:{NAME}-){{0,8}}{DOTTED}"  # a tool's name may hold hyphens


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


def outside_strings(pattern: re.Pattern[str], code: str) -> Iterator[re.Match[str]]:
    """The matches that start in no string and no comment."""
    tokens = TOKEN.finditer(code)
    token = next(tokens, None)
    for match in pattern.finditer(code):
        while token and token.end() <= match.start():
            token = next(tokens, None)
        if token is None or token.start() >= match.start():
            yield match

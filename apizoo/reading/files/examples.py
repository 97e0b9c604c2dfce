"""Parsing examples, which leave things out."""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise
from keyword import iskeyword

from apizoo.reading.excerpt import Edit, Excerpt
from apizoo.reading.files.parsing import NotPythonError, next_statement, parse_code
from apizoo.reading.python.syntax import Piece

_STARTS_ANEW = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#]")
_ASSIGNED = re.compile(r"(?:def|class) +(\w+)|([\w,() \n]+)=(?!=)")
_LINE_NUMBER = re.compile(r" on line \d+| \(detected at line \d+\)")  # within the statement, so it would mislead


def parse_example(code: Excerpt) -> tuple[Piece, Excerpt, dict[int, str]]:
    """The statements that parse, their text, and the cause for each other one, by its offset in `code`.

    Raises NotPythonError where even those do not parse together.
    """
    causes: dict[int, str] = {}
    try:
        piece = parse_code(code.text)
    except NotPythonError:
        edits = []
        for start, end in _statements(code.text):
            try:
                parse_code(code.text[start:end])
            except NotPythonError as error:
                causes[start + error.offset] = _LINE_NUMBER.sub("", str(error))
                edits.append(_in_place_of(code.text, start, end))
        code = code.edit(edits)
        piece = parse_code(code.text)
    if "..." in code.text:
        _open_arguments(piece)
    return piece, code, causes


def _statements(text: str) -> Iterator[tuple[int, int]]:
    """Those at the top level. A decorator belongs to what follows it."""
    starts, position = [0], 0
    while position := next_statement(text, position) or 0:
        if _STARTS_ANEW.match(text, position):
            starts.append(position)
    return pairwise([0, *(start for before, start in pairwise(starts) if text[before] != "@"), len(text)])


def _in_place_of(text: str, start: int, end: int) -> Edit:
    """The names that a broken statement binds no longer hold what they held."""
    assigned = _ASSIGNED.match(text, start, end)
    names = re.findall(r"\w+", assigned[1] or assigned[2]) if assigned else []
    targets = "".join(f"{name} = " for name in names if name.isidentifier() and not iskeyword(name))
    return start, end, f"{targets}...\n"


def _open_arguments(piece: Piece) -> None:
    """`f(...)` leaves the arguments to the reader, as `f(*arguments)` does."""
    for call in ast.walk(piece):
        if isinstance(call, ast.Call):
            call.args = [
                ast.copy_location(ast.Starred(each, ast.Load()), each) if getattr(each, "value", None) is ... else each
                for each in call.args
            ]

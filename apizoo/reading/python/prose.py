"""Finding the calls that are written in running text."""

import re

from apizoo.reading.excerpt import Excerpt
from apizoo.reading.python.syntax import Attempt, Piece, parse_piece
from apizoo.reading.tokens import CALLEE, NAME, closing_bracket, outside_strings

_OPENING = re.compile(rf"(?<![\w./])({CALLEE})\(")
_NEXT_LINK = re.compile(rf"(?:\.{NAME})++\(")
_HAS_ARGUMENT = re.compile(r"\((?!\s*+(?:\.\.\.)?\s*+\))")
_REST_OF_LIST = re.compile(r"(?:, ?[\w.-]++\([^\n]{0,500}?\))?\](?!\()")
_STARTS_WITH_KEYWORD = re.compile(r"\s*+\w++=")
_HAS_LITERAL = re.compile(r"""['"=]|\d *,""")
_UNCLOSED_TRIES = 8  # each costs a scan to the end of the line


def scan_prose(prose: Excerpt, *, skip_strings: bool = False) -> list[Piece]:
    """The calls that parse, and attempts at those that do not. In a sentence, a quote opens no string."""
    text = prose.text
    pieces: list[Piece] = []
    position = unclosed = 0
    for opening in outside_strings(_OPENING, text) if skip_strings else _OPENING.finditer(text):
        if unclosed == _UNCLOSED_TRIES:
            break
        if opening.start() < position:
            continue
        callee, end = prose.cut(*opening.span(1)), chain_end(text, opening.end() - 1)
        position = end or opening.end()
        if end is None:
            unclosed += 1
            is_code = "." in callee.text or bool(_STARTS_WITH_KEYWORD.match(text, opening.end()))
            pieces.append(Attempt((), callee, tentative=not is_code))
            continue
        source = prose.cut(opening.start(), end)
        is_quoted = text[opening.start() - 1 : opening.start()] == "`"
        reads_as_code = is_quoted or "." in callee.text or "_" in callee.text or _HAS_LITERAL.search(source.text)
        # "Use the `load()` method" mentions a call, and "model(s)" is English.
        is_listed = bool(_REST_OF_LIST.match(text, end))
        is_mention = not is_listed and not _HAS_ARGUMENT.search(source.text)
        if is_mention or (not reads_as_code and source.text.endswith("(s)")):
            continue
        if piece := parse_piece(source):
            pieces.append(Piece(piece.body, piece.source, in_prose=True, tentative=not reads_as_code))
        else:
            pieces.append(Attempt((), callee, tentative=True))
    return pieces


def chain_end(text: str, opening: int) -> int | None:
    """The end of the last whole call in the chain whose first bracket is at `opening`."""
    end = closing_bracket(text, opening, len(text))
    while end and (link := _NEXT_LINK.match(text, end)):
        closed = closing_bracket(text, link.end() - 1, len(text))
        if closed is None:
            break
        end = closed
    return end

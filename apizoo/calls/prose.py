"""Finding the calls that are written in running text."""

import ast
import re

from apizoo.calls.dialect import Dialect
from apizoo.calls.syntax import DOTTED, NAME, closing_bracket, parse

_OPENING = re.compile(rf"(?<![\w./])({DOTTED})\(")
_NEXT_LINK = re.compile(rf"(?:\.{NAME})++\(")
_HAS_LITERAL = re.compile(r"""['"=]|\d *,""")
_UNCLOSED_TRIES = 8  # each costs a scan to the end of the line


def scan_prose(text: str, dialect: Dialect) -> tuple[list[list[ast.stmt]], list[str]]:
    """The calls in `text` that parse, and the callees of those that do not."""
    calls: list[list[ast.stmt]] = []
    attempts: list[str] = []
    position = unclosed = 0
    while unclosed < _UNCLOSED_TRIES and (opening := _OPENING.search(text, position)):
        callee, position = opening.group(1), opening.end()
        end = chain_end(text, opening.end() - 1)
        if end is None:
            unclosed += 1
            if "." in callee or dialect.knows(callee):
                attempts.append(callee)
            continue
        position = end
        source = text[opening.start() : end]
        quoted = text[opening.start() - 1 : opening.start()] == "`"
        if _is_mention(source) or not (quoted or _reads_as_code(callee, source, dialect)):
            continue
        if body := parse(source):
            calls.append(body)
        elif dialect.knows(callee):
            attempts.append(callee)
    return calls, attempts


def chain_end(text: str, opening: int) -> int | None:
    """The end of the last whole call in the chain whose first bracket is at `opening`."""
    end = closing_bracket(text, opening, len(text))
    while end and (link := _NEXT_LINK.match(text, end)):
        closed = closing_bracket(text, link.end() - 1, len(text))
        if closed is None:
            break
        end = closed
    return end


def _is_mention(source: str) -> bool:
    """As in "use the `load()` method"."""
    return not re.search(r"\((?!\s*+(?:\.\.\.)?\s*+\))", source)


def _reads_as_code(callee: str, source: str, dialect: Dialect) -> bool:
    """Tell calls from English such as "model(s)"."""
    return (
        "." in callee
        or "_" in callee
        or bool(_HAS_LITERAL.search(source))
        or (dialect.knows(callee) and not source.endswith("(s)"))
    )

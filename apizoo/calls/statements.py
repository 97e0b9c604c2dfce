"""Recovering statements from text, one by one, so that a broken line does not hide its neighbours."""

import ast
import keyword
import re
from dataclasses import dataclass, field

from apizoo.calls.damage import has_literal_breaks, strip_stray_quotes, undo_escapes
from apizoo.calls.dialect import Dialect
from apizoo.calls.prose import chain_end, scan_prose
from apizoo.calls.syntax import DOTTED, MAX_NESTING, NAME, TOKEN, closing_bracket, parse, too_deep

_STARTS_AS_CALL = re.compile(
    rf"(?:(?:return|await|with|yield) +)?(?:{DOTTED}(?: *, *{DOTTED})*+ *= *(?:await +)?)?({DOTTED})\("
)
_CALLEE = re.compile(rf"(?<![\w.])({DOTTED})\(")
_ASSIGNS_OR_IMPORTS = re.compile(rf"{NAME} *[=:,]|import |from |def |class |for |with ")
# A failing parse costs more than a good one, and most failures are plain to see: a backslash before any string
# or comment, a list's number, or two words in a row.
_CANNOT_PARSE = re.compile(
    rf"""[^'"#\\]*+\\(?!\n)|\d++\. [A-Z*]|<<|[A-Z][a-z]*+,? (?!(?:{"|".join(keyword.kwlist)})\b)[a-z]++ [a-z]"""
    r"(?![a-z]? |ot |nd |lse |or )"
)
# A bracket that is never closed makes every later line try again; this bounds the text parsed in all.
_PARSE_BUDGET = 8


@dataclass(slots=True)
class Piece:
    """One or more statements that parsed."""

    body: list[ast.stmt]
    from_prose: bool = False
    salvaged: bool = False


@dataclass(slots=True)
class Recovered:
    pieces: list[Piece] = field(default_factory=list)
    attempts: list[str] = field(default_factory=list)  # the callees of statements that did not parse


def recover(text: str, dialect: Dialect) -> Recovered:
    text = dialect.mangle(strip_stray_quotes(text.strip()))
    if text.endswith((')"', ")'")) and text.count(text[-1]) % 2:
        text = text[:-1]  # the end of the string that the answer was stored in
    if not any(mark in text for mark in ("(", "=", "import", " --", "curl")):
        return Recovered()
    recovery = _Recovery(dialect, _PARSE_BUDGET * len(text))
    if has_literal_breaks(text) or not recovery.take(text):
        if "\n" in text:
            recovery.take_lines(text, repaired=False)
        else:
            recovery.take_damaged(text)
    return recovery.found


class _Recovery:
    def __init__(self, dialect: Dialect, budget: int) -> None:
        self.dialect = dialect
        self.budget = budget
        self.found = Recovered()

    def take(self, source: str) -> bool:
        """Keep `source` if it parses as it stands."""
        if _CANNOT_PARSE.match(source):
            return False
        body = parse(source)
        if body is None and source.rstrip().endswith(":"):
            body = parse(source.removeprefix("el") + " pass")
        if body is None:
            return False
        self.found.pieces.append(Piece(body))
        return True

    def take_damaged(self, source: str) -> None:
        repaired = self.dialect.mangle(undo_escapes(source)).strip()
        if repaired == source or not self.take(repaired):
            self.take_lines(repaired, repaired=True)

    def take_lines(self, text: str, *, repaired: bool) -> None:
        if not repaired and ">>>" in text:
            self.take_damaged(text)
            return
        position = 0
        for start, line_end, end in _statement_spans(text):
            if start < position:
                continue
            if end is not None and end > line_end and self.budget > 0:
                self.budget -= end - start
                whole = text[start:end].strip()
                if self.take(whole) or self._take_repaired(whole) or self._take_leading_call(whole):
                    position = end
                    continue
            line = strip_stray_quotes(text[start:line_end].strip())
            if ("(" not in line and not _ASSIGNS_OR_IMPORTS.match(line) and "\\n" not in line) or self.take(line):
                continue
            if not repaired and undo_escapes(line) != line:
                self.take_damaged(line)
            elif not self._take_leading_call(line):
                self._take_broken(line, text, start, cut_off=end is None)

    def _take_repaired(self, source: str) -> bool:
        repaired = undo_escapes(source)
        return repaired != source and self.take(repaired)

    def _take_leading_call(self, source: str) -> bool:
        """Keep the whole calls that `source` starts with, where a full stop, a quote or prose follows."""
        start = _STARTS_AS_CALL.match(source)
        if not start:
            return False
        end = chain_end(source, start.end() - 1)
        if end is None or source[end:].lstrip()[:1] in (")", "]") or not self.take(source[:end]):
            return False
        self._take_prose(source[end:])
        return True

    def _take_broken(self, line: str, text: str, start: int, *, cut_off: bool) -> None:
        opening = _STARTS_AS_CALL.match(line)
        if not opening or not (self.dialect.knows(opening.group(1)) or _is_codelike(line, opening)):
            self._take_prose(line, rest=text[start:] if self.budget > 0 and "(" in line else "")
            return
        self.found.attempts.extend(_CALLEE.findall(line))
        if cut_off:
            whole_calls, _ = scan_prose(line[opening.end() :], self.dialect)
            self.found.pieces.extend(Piece(body, salvaged=True) for body in whole_calls)

    def _take_prose(self, line: str, rest: str = "") -> None:
        if line.count("(") > line.count(")") and rest:
            # A call that starts in running text may close on a later line.
            self.budget -= len(rest)
            rest = rest.lstrip()
            line = rest[: closing_bracket(rest, line.rfind("("), len(rest)) or len(line)]
        bodies, attempts = scan_prose(line, self.dialect)
        self.found.pieces.extend(Piece(body, from_prose=True) for body in bodies)
        self.found.attempts.extend(attempts)


def _is_codelike(line: str, opening: re.Match[str]) -> bool:
    """Tell `model = load(x y)` from a sentence that starts `Model(s) such as`."""
    return not opening.group().removesuffix("(").isalpha() or bool(re.search(r"""['"=]""", line))


def _statement_spans(text: str) -> list[tuple[int, int, int | None]]:
    """For each line: its start, its end, and the end of the statement that it opens (None: never closed)."""
    lines: list[tuple[int, int]] = []
    open_on: list[int] = []
    start = 0
    reach: dict[int, int] = {}  # the last line that a line's brackets reach
    for token in TOKEN.finditer(text + "\n"):
        mark = token.group()
        if mark == "\n":
            lines.append((start, token.start()))
            start = token.end()
        elif mark in "([{":
            open_on.append(len(lines))
        elif mark in ")]}" and open_on:
            if len(open_on) > MAX_NESTING:
                raise too_deep()
            reach[open_on.pop()] = len(lines)
    if start < len(text):  # an unclosed triple quote took the last line break
        lines.append((start, len(text)))
    unclosed = set(open_on)
    closes_on: list[int | None] = [None] * len(lines)
    for number in reversed(range(len(lines))):
        last = min(reach.get(number, number), len(lines) - 1)
        if number not in unclosed:
            closes_on[number] = number if last == number else closes_on[last]
    return [
        (begin, end, None if last_line is None else lines[last_line][1])
        for (begin, end), last_line in zip(lines, closes_on, strict=True)
    ]

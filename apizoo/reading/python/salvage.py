"""Recovering statements from text that does not parse whole, so that a broken line does not hide its neighbours."""

import ast
import keyword
import re
from functools import lru_cache
from typing import NamedTuple

from apizoo.reading.damage import dedent, has_literal_breaks, has_prompts, strip_stray_quotes, undo_escapes
from apizoo.reading.excerpt import Excerpt
from apizoo.reading.limits import MAX_BROKEN_LINES, MAX_NESTING, too_broken, too_deep
from apizoo.reading.python.blocks import Blocks
from apizoo.reading.python.prose import chain_end, scan_prose
from apizoo.reading.python.syntax import Attempt, Piece, parse_piece
from apizoo.reading.tokens import CALLEE, DOTTED, NAME, TOKEN, closing_bracket, outside_strings

_STARTS_AS_CALL = re.compile(
    rf"(?:(?:return|await|with|yield) +)?(?:{DOTTED}(?: *, *{DOTTED})*+ *= *(?:await +)?)?({CALLEE})\("
)
_ASSIGNMENT = re.compile(rf"{NAME} *=(?!=)")
_STARTS_AS_STATEMENT = re.compile(
    rf"""(?:if|elif|while|for|with|return|assert) [^\n]{{0,60}}?(?:\w\(|=)|{DOTTED} *=|(['"])[\w -]*+\1 *:"""
)
_CALLEE = re.compile(rf"(?<![\w.])({CALLEE})\(")
_MAY_BE_CODE = re.compile(
    rf"{DOTTED}(?:\[| *[=:,]| *[-+*/]=)|@"
    r"|(?:import|from|def|class|for|with|if|elif|while|except|return|raise|assert|del|global|nonlocal)\b"
)
# A failing parse costs more than a good one, and most failures are plain to see: a backslash before any string
# or comment, or two words in a row. An item of a list and a notebook's prompt may parse, and are no statements.
_CANNOT_PARSE = re.compile(
    rf"""[^'"#\\]*+\\(?!\n)|<<|[A-Z][a-z]*+,? (?!(?:{"|".join(keyword.kwlist)})\b)[a-z]++ [a-z]"""
    r"(?![a-z]? |ot |nd |lse |or )|\d++\. [A-Z*]|[-+] |In \[\d"
)
# A bracket that is never closed makes every later line try again; this bounds the text parsed in all.
_PARSE_BUDGET = 8
_SHORT = 500


class Statements(NamedTuple):
    """Offsets in them lead back to the text that was given."""

    body: list[ast.stmt]
    has_call: bool = False  # of salvaged code: whether a call stands outside its sentences


def read_statements(text: str) -> Statements:
    # A short stretch is often read again: with other imports, or in another answer to the same task.
    return _read_short(text) if len(text) < _SHORT else _read(text)


def _read(text: str) -> Statements:
    code = strip_stray_quotes(dedent(Excerpt(text)).strip())
    if code.text.endswith((')"', ")'")) and code.text.count(code.text[-1]) % 2:
        code = code.cut(0, -1)  # the end of the string that the answer was stored in
    if not any(mark in code.text for mark in ("(", "=", "import")):
        return Statements([])
    if not has_literal_breaks(code.text) and (whole := _parsed(code)):
        return Statements([whole])
    salvage = _Salvage(_PARSE_BUDGET * len(text))
    if "\n" in code.text:
        salvage.take_lines(code, repaired=False)
    else:
        salvage.take_damaged(code)
    return Statements(salvage.blocks.statements, salvage.has_call)


_read_short = lru_cache(maxsize=4096)(_read)


def _parsed(source: Excerpt) -> Piece | None:
    return None if _CANNOT_PARSE.match(source.text) else parse_piece(source)


class _Salvage:
    def __init__(self, budget: int) -> None:
        self.budget = budget
        self.blocks = Blocks()
        self.has_call = False
        self._broken_lines = 0

    def take_damaged(self, source: Excerpt) -> None:
        repaired = undo_escapes(source).strip()
        if repaired.text == source.text or not self._take(repaired):
            self.take_lines(repaired, repaired=True)

    def take_lines(self, code: Excerpt, *, repaired: bool) -> None:
        text = code.text
        if not repaired and has_prompts(text):
            self.take_damaged(code)
            return
        position, margin = 0, self.blocks.indent
        for start, line_end, end in _statement_spans(text):
            if start < position:
                continue
            self.blocks.indent = margin + line_end - start - len(text[start:line_end].lstrip())
            if end is not None and end > line_end and self.budget > 0:
                self.budget -= end - start
                whole = code.cut(start, end).strip()
                if self._take(whole) or self._take_repaired(whole) or self._take_leading_call(whole):
                    position = end
                    continue
            line = strip_stray_quotes(code.cut(start, line_end).strip())
            if not ("(" in line.text or "\\n" in line.text or _MAY_BE_CODE.match(line.text)) or self._take(line):
                continue
            if not repaired and undo_escapes(line).text != line.text:
                self.take_damaged(line)
            elif not self._take_leading_call(line):
                self._take_broken(line, code, start, cut_off=end is None)

    def _take(self, source: Excerpt) -> bool:
        """Keep `source` if it parses as it stands, or does as a decorator or as the start of a block."""
        if self.blocks.add_clause(source):
            return True
        if piece := _parsed(source.cut(1) if source.text.startswith("@") else source):
            self.blocks.add(piece)
            self.has_call = self.has_call or bool(_CALLEE.search(source.text.partition("#")[0]))
        return piece is not None

    def _take_repaired(self, source: Excerpt) -> bool:
        repaired = undo_escapes(source)
        return repaired.text != source.text and self._take(repaired)

    def _take_leading_call(self, source: Excerpt) -> bool:
        """Keep the whole calls that `source` starts with, where a full stop, a quote or prose follows."""
        start = _STARTS_AS_CALL.match(source.text)
        end = start and chain_end(source.text, start.end() - 1)
        if not end or source.text[end:].lstrip()[:1] in (")", "]") or not self._take(source.cut(0, end)):
            return False
        self._take_prose(source.cut(end))
        return True

    def _take_broken(self, line: Excerpt, code: Excerpt, start: int, *, cut_off: bool) -> None:
        self._broken_lines += 1
        if self._broken_lines > MAX_BROKEN_LINES:
            raise too_broken()
        self._take_calls(line, code, start, cut_off=cut_off)
        if assignment := _ASSIGNMENT.match(line.text):  # whatever its value, the name is the answer's own
            self._take(line.edit([(assignment.end(), len(line.text), "...")]))

    def _take_calls(self, line: Excerpt, code: Excerpt, start: int, *, cut_off: bool) -> None:
        opening = _STARTS_AS_CALL.match(line.text)
        if opening and _is_codelike(line.text, opening):
            self._take_attempts(line, opening.end() if cut_off else len(line.text))
            return
        if line.text.count("(") > line.text.count(")") and self.budget > 0:
            # A call that starts in running text may close on a later line.
            rest = code.cut(start).strip()
            self.budget -= len(rest.text)
            line = rest.cut(0, closing_bracket(rest.text, line.text.rfind("("), len(rest.text)) or len(line.text))
        if not _STARTS_AS_STATEMENT.match(line.text):
            self._take_prose(line)
            return
        for piece in scan_prose(line, skip_strings=True):
            piece.in_prose = False
            self.blocks.add(piece)

    def _take_attempts(self, line: Excerpt, whole_from: int) -> None:
        """Calls from `whole_from` on may be whole, but the neighbours of a cut count only if a catalog knows them."""
        whole = {
            each.source.origin(0): each for each in scan_prose(line.cut(whole_from), skip_strings=True) if each.body
        }
        position = 0
        for callee in outside_strings(_CALLEE, line.text):
            if piece := whole.get(line.origin(callee.start())):
                self.blocks.add(Piece(piece.body, piece.source, tentative=True))
                position = callee.start() + len(piece.source.text)
            elif callee.start() >= position:
                self.blocks.add(Attempt((), line.cut(*callee.span(1))))

    def _take_prose(self, line: Excerpt) -> None:
        for piece in scan_prose(line):
            self.blocks.add(piece)


def _is_codelike(line: str, opening: re.Match[str]) -> bool:
    """Tell `model = load(x y)` from a sentence that starts `Model(s) such as`."""
    return not opening.group()[:-1].replace("-", "").isalpha() or bool(re.search(r"""['"=]""", line))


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

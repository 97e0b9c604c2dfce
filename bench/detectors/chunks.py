"""Splitting text into the pieces that are checked one by one: sentences, and the calls of code."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from apizoo.reading.fences import fenced_blocks
from apizoo.reading.limits import TooComplexError
from apizoo.reading.python.syntax import parse
from apizoo.reading.tokens import TOKEN

Span = tuple[int, int]

_LONGEST = 600  # characters: text without punctuation must still fit a classifier
_LIST_MARKER = r"(?:[-*+\u2022]|#{1,6}|\(?\d{1,2}[.)]|(?i:step) \d{1,2}[:.])[ \t]+"
_LEADING_MARKERS = re.compile(rf"\s*+(?:{_LIST_MARKER})*+")
# A line break ends a chunk unless it only wraps a sentence.
_LINE_END = re.compile(rf"(?<![^\W\d_])(?<![,;\d])\n|\n(?![ \t]*+[^\W_])|\n(?=[ \t]*+{_LIST_MARKER})")
_CITATIONS = r"(?: ?\[[\d, ]{1,20}\]| ?\((?i:passage|source)s? [^()]{1,30}\)){0,9}"
_SENTENCE_END = re.compile(rf"[.!?][\"'\u201d\u2019)*]{{0,3}}{_CITATIONS}(?=\s+[^\sa-z])|[\u3002\uff01\uff1f]")
_ABBREVIATION = re.compile(
    r"(?:^|[\s(\"'-])(?:(?:[A-Za-z]\.){1,4}[A-Za-z]|[A-Z]|Mrs?|Ms|Dr|Prof|Sr|Jr|St|Mt|Gen|Gov|Sen|Rep|Lt|Col|Sgt|Capt|Rev"
    r"|Brig|Maj|Inc|Corp|Co|Ltd|No|Fig|vs?|approx|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)$"
)
CALL = re.compile(r"[\w\]]\(|^\s*curl\b|^\s*(?:GET|POST|PUT|PATCH|DELETE) /")
_STARTS_AS_CODE = re.compile(
    r"\s*+(?:[\w, ]{1,60}= ?)?[A-Za-z_][\w.]*+\((?!s\))|\s*+(?:curl |import |from \S+ import )"
)
_SHORT_LINE = 45  # a line shorter than this was ended by its writer, not wrapped


@dataclass(frozen=True, slots=True)
class Chunk:
    start: int
    end: int
    text: str
    is_call: bool = False


def split_chunks(text: str) -> list[Chunk]:
    """Of code, only the statements that call something."""
    if "```" not in text and _is_code(text):
        return [*_calls(text, 0, len(text))]
    chunks: list[Chunk] = []
    position = 0
    for start, end, _ in fenced_blocks(text):
        opening = re.search(r"[`~]{3,} ?[\w+#-]*$", text[position:start][-40:])
        chunks += split_sentences(text, position, start - (len(opening.group()) if opening else 0))
        chunks += [*_calls(text, start, end)] or split_sentences(text, start, end)
        position = len(text) - len(text[end:].lstrip("`~"))
    return chunks + split_sentences(text, position)


def split_sentences(text: str, start: int = 0, end: int | None = None) -> list[Chunk]:
    spans = (
        piece
        for line in _lines(text, start, len(text) if end is None else end)
        for sentence in _sentences(text, *line)
        for piece in _bounded(text, *sentence)
    )
    return [chunk for span in spans if (chunk := _trimmed(text, *span))]


def _lines(text: str, start: int, end: int) -> Iterator[Span]:
    line_start = start
    for match in re.compile("\n").finditer(text, start, end):
        if match.start() - line_start < _SHORT_LINE or _LINE_END.match(text, match.start()):
            yield start, match.start()
            start = match.end()
        line_start = match.end()
    yield start, end


def _sentences(text: str, start: int, end: int) -> Iterator[Span]:
    if markers := _LEADING_MARKERS.match(text, start, end):
        start = markers.end()
    for match in _SENTENCE_END.finditer(text, start, end):
        before = text[max(start, match.start() - 12) : match.start()]
        if not (match.group() == "." and _ABBREVIATION.search(before)):
            yield start, match.end()
            start = match.end()
    yield start, end


def _bounded(text: str, start: int, end: int) -> Iterator[Span]:
    while end - start > _LONGEST:
        cuts = (text.rfind(mark, start + _LONGEST // 2, start + _LONGEST) + 1 for mark in (". ", "; ", ", ", " "))
        cut = next(filter(None, cuts), start + _LONGEST)
        yield start, cut
        start = cut
    yield start, end


def _trimmed(text: str, start: int, end: int, is_call: bool = False) -> Chunk | None:
    piece = text[start:end]
    if not any(map(str.isalnum, piece)):
        return None
    start += len(piece) - len(piece.lstrip())
    return Chunk(start, start + len(piece.strip()), piece.strip(), is_call)


def _is_code(text: str) -> bool:
    """A program, or one that was cut off. Prose that opens with a call continues with words."""
    if (body := _statements(text)) is not None:
        return bool(CALL.search(text)) and any(isinstance(node, ast.Call) for each in body for node in ast.walk(each))
    return bool(_STARTS_AS_CODE.match(text) and CALL.search(text)) and not re.search(r"\)[ ,]+[a-z]+ [a-z]+ ", text)


def _statements(text: str) -> list[ast.stmt] | None:
    try:
        return parse(text)
    except TooComplexError:
        return None


def _calls(text: str, start: int, end: int) -> Iterator[Chunk]:
    """Lines are joined while a bracket is open, which also serves for code that does not parse."""
    lines = text[start:end].splitlines(keepends=True)
    depth = 0
    for line, line_end in zip(lines, [*accumulate(map(len, lines), initial=start)][1:], strict=True):
        tokens = TOKEN.findall(line)
        depth += sum(map(tokens.count, "([{")) - sum(map(tokens.count, ")]}"))
        if line_end == end or (depth <= 0 and not line.rstrip().endswith("\\")):
            chunk = _trimmed(text, start, line_end, is_call=True)
            if chunk and CALL.search(chunk.text) and not chunk.text.startswith(("#", "def ", "class ")):
                yield chunk
            start, depth = line_end, 0

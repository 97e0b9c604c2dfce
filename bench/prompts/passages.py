"""An owner's own documentation, as passages to retrieve."""

import logging
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from apizoo.errors import InputError
from apizoo.io.files import read_text
from bench.prompts.html_text import html_as_markdown
from retrievers import Document

logger = logging.getLogger(__name__)

_SUFFIXES = (".md", ".mdx", ".markdown", ".rst", ".html", ".htm", ".txt")
_LONGEST = 1200  # characters in a passage
_RST_TITLE = re.compile(r"""^(?:([=\-~^"'#*+`])\1{2,}\n)?(\S.*)\n([=\-~^"'#*+`])\3{2,}[ \t]*$""", re.MULTILINE)
_LINK_LINE = re.compile(r"^\s*[-*] \[.*\]\(https?://", re.MULTILINE)


class _Piece(NamedTuple):
    level: int  # of a heading; 0 for a paragraph, a list or code
    text: str


@dataclass(frozen=True, eq=False)
class Manual:
    name: str
    passages: dict[str, Document]


def read_manual(source: str | Path) -> Manual:
    """A file, or all such files below a folder. No link is followed."""
    root = Path(source).expanduser()
    files = [file for file in sorted(root.rglob("*")) if _is_page(file, root)] if root.is_dir() else [root]
    passages = {}
    for file in files:
        name = file.relative_to(root).as_posix() if root.is_dir() else file.name
        for number, (title, text) in enumerate(_passages(file), 1):
            whole = "\n".join(filter(None, [title, text]))
            passages[f"{name}#{number}"] = Document(f"{name}#{number}", (whole,), whole)
    if not passages:
        raise InputError("has no text in Markdown, reStructuredText, HTML or llms.txt", root)
    return Manual(str(source), passages)


def _is_page(file: Path, root: Path) -> bool:
    is_hidden = any(part.startswith(".") or part == "node_modules" for part in file.relative_to(root).parts)
    return file.suffix.lower() in _SUFFIXES and file.is_file() and not is_hidden


def _passages(file: Path) -> Iterator[tuple[str, str]]:
    text = read_text(file, may_be_empty=True)
    if "\0" in text or text.startswith("%PDF-"):
        raise InputError("is not Markdown, reStructuredText, HTML or plain text", file)
    if file.name == "llms.txt" and len(_LINK_LINE.findall(text)) > len([*filter(str.strip, text.splitlines())]) / 2:
        logger.warning("warning: %s is mostly links, which are not followed. Give llms-full.txt or the pages.", file)
    suffix = file.suffix.lower()
    pieces = _rst(text) if suffix == ".rst" else _markdown(html_as_markdown(text) if ".htm" in suffix else text)
    headings: dict[int, str] = {}
    for is_heading, alike in groupby(pieces, lambda piece: piece.level > 0):
        if is_heading:
            for level, title in alike:
                headings = {above: each for above, each in headings.items() if above < level} | {level: title[:200]}
        else:
            yield from ((" > ".join(headings.values()), passage) for passage in _packed([each.text for each in alike]))


def _rst(text: str) -> Iterator[_Piece]:
    """A title's level is the order in which its kind of underline first appears."""
    levels: dict[tuple[str, str], int] = {}
    position = 0
    for title in [*_RST_TITLE.finditer(text), None]:
        between = text[position : title.start() if title else None]
        yield from (_Piece(0, block) for block in re.split(r"\n\s*\n(?=\S)", between.strip("\n")) if block.strip())
        if title:
            yield _Piece(levels.setdefault((title[1], title[3]), len(levels) + 1), title[2].strip())
            position = title.end()


def _markdown(text: str) -> Iterator[_Piece]:
    from markdown_it import MarkdownIt

    lines, tokens = text.split("\n"), MarkdownIt().disable("inline").parse(text)
    for place, token in enumerate(tokens):
        if token.type == "heading_open" and not token.level:
            yield _Piece(int(token.tag[1]), tokens[place + 1].content)
        elif token.map and not token.level:
            yield _Piece(0, "\n".join(lines[slice(*token.map)]).strip("\n"))


def _packed(blocks: list[str]) -> Iterator[str]:
    """As many whole blocks as fit in a passage. A longer block is cut between its lines."""
    passage = ""
    for block in blocks:
        pieces = [block] if len(block) <= _LONGEST else [*_short_lines(block)]
        for place, piece in enumerate(pieces):
            if passage and len(passage) + len(piece) > _LONGEST:
                yield passage
                passage = ""
            if passage:
                passage += "\n" if place else "\n\n"
            passage += piece
    if any(map(str.isalnum, passage)):
        yield passage


def _short_lines(block: str) -> Iterator[str]:
    for line in block.split("\n"):
        yield from [line] if len(line) <= _LONGEST else textwrap.wrap(line, _LONGEST)

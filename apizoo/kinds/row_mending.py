"""Mending the calls in catalog rows. An answer is mended only where it repeats its task's reference."""

import re
from functools import lru_cache
from typing import NamedTuple

from apizoo.reading.damage import strip_stray_quotes
from apizoo.reading.excerpt import Excerpt
from apizoo.reading.python.syntax import parse
from apizoo.reading.shell import commands_with_options
from apizoo.reading.tokens import STRING

_UNQUOTED_ID = re.compile(rf"{STRING}|(?<=[(=,])(?P<gap> *)(?P<id>\w[\w.@]*(?:[/-][\w.@]+)+)(?= *[,)])")
_KEYWORD_BEFORE_POSITIONAL = re.compile(r"""(?<=[(,])( *)\w+=(?=(?:'[^']*'|"[^"]*") *, *['"])""")


@lru_cache(maxsize=4096)
def mend_call(source: str) -> str:
    """Undo a stray full stop, a stray or lost quote, an unquoted id, and a positional after a keyword."""
    source = _unquoted(source)
    if commands_with_options(Excerpt(source)):
        return source
    if source.endswith(")."):
        source = source[:-1]
    if source.count("'") == 1 and source.endswith(")") and '"' not in source:
        source = source[:-1] + "')"
    source = _UNQUOTED_ID.sub(_quote_id, source)
    if _KEYWORD_BEFORE_POSITIONAL.search(source) and parse(source) is None:
        source = _KEYWORD_BEFORE_POSITIONAL.sub(r"\1", source)
    return source


class Mending(NamedTuple):
    """Some references are not valid Python. An answer that repeats its own gets the mending that the row got."""

    written: re.Pattern[str]
    mended: str

    def apply(self, answer: Excerpt) -> Excerpt:
        return answer.sub(self.written, lambda _: self.mended)


def mending_for(reference: str) -> Mending | None:
    written, mended = _unquoted(reference).removesuffix("."), mend_call(reference)
    if written == mended:
        return None
    pieces = (_loosely(piece) for piece in re.split(r"""(['"]| +)""", written) if piece)
    return Mending(re.compile("".join(pieces)), mended)


def _loosely(piece: str) -> str:
    """Spacing, the kind of quote and backslashes before it may differ."""
    return r"""\\*+['"]""" if piece in "'\"" else r"\s*+" if piece.isspace() else re.escape(piece)


def _unquoted(source: str) -> str:
    return strip_stray_quotes(Excerpt(source.strip())).text


def _quote_id(match: re.Match[str]) -> str:
    name = match.group("id")
    if name is None or not re.search("[A-Za-z]{2}", name):  # a string already, or arithmetic
        return match.group()
    return f"{match.group('gap')}{name!r}"

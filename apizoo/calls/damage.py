"""Undoing what storage did to a text. The author's own syntax errors stay."""

import re

from apizoo.calls.syntax import DOTTED, NAME, STRING

_ESCAPED_QUOTE = re.compile(r"""\\(?<!\\\\)\\*+(?=['"])""")
_LITERAL_BREAK = re.compile(r"(?<!\\)(?:\\++r)?\\++n")
_STRING_OR_BREAK = re.compile(rf"#[^\n\\]*+|{STRING}|\\\\*+[nt]?")
_TYPOGRAPHIC = str.maketrans("\u2018\u2019\u201c\u201d\u00a0", "''\"\" ", "\ufeff\u200b")
_PROMPT_MARKER = re.compile(r"^[ \t]*+(?:>>>|\.\.\.)(?: |$)|^[ \t]*+>>>", re.MULTILINE)
_QUOTED_CODE = re.compile(
    rf"""\\*+(['"`])(?=(?:{NAME} *= *)?{DOTTED}\(|import |from |\./|[\w-]++ --|curl |[A-Z]{{3,7}} [/h{{])"""
)


def undo_escapes(text: str) -> str:
    """Restore quotes and line breaks, and drop prompt markers."""
    if not text.isascii():
        text = text.translate(_TYPOGRAPHIC)
    if "\\" in text:
        text = _STRING_OR_BREAK.sub(_restore_break, _ESCAPED_QUOTE.sub("", text))
    return _PROMPT_MARKER.sub("", text) if ">>>" in text else text


def _restore_break(match: re.Match[str]) -> str:
    text = match.group()
    if "\\" not in text:
        return text
    if text[0] == "\\":
        return {"n": "\n", "t": "\t"}.get(text[-1], text)
    # A quote that closes on a later line, or never, is an apostrophe or a stray: it holds no string.
    is_string = text[:3] in ("'''", '"""') or (
        text[-1] == text[0] and match.string[match.end() : match.end() + 1] in " ,)]}:.+%\\\n\"'"
    )
    return text if is_string else _LITERAL_BREAK.sub("\n", text)


def has_literal_breaks(text: str) -> bool:
    """Whether its lines were stored as one, in which a comment would hide all that follows."""
    return "\\n" in text and "\n" not in text and "#" in text


def strip_stray_quotes(text: str) -> str:
    """Drop the quote that opens a piece of code, and its partner at the end."""
    opening = _QUOTED_CODE.match(text)
    if not opening:
        return text
    inner = text[opening.end() :]
    quote = opening.group(1)
    body = inner.rstrip(" .,")
    return body[:-1].rstrip("\\") if body.endswith(quote) and body.count(quote) % 2 else inner

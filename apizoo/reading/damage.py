"""Undoing what storage did to a text. The author's own syntax errors stay."""

import re

from apizoo.reading.excerpt import Excerpt
from apizoo.reading.tokens import DOTTED, NAME, STRING

_ESCAPED_QUOTE = re.compile(r"""\\(?<!\\\\)\\*+(?=['"])""")
_LITERAL_BREAK = re.compile(r"(?<!\\)(?:\\++r)?\\++n")
_STRING_OR_BREAK = re.compile(rf"#[^\n\\]*+|{STRING}|\\\\*+[nt]?")
_PLAIN_FORMS = {"\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"', "\u00a0": " ", "\ufeff": "", "\u200b": ""}
_TYPOGRAPHIC = re.compile("|".join(_PLAIN_FORMS))
_PROMPT_MARKER = re.compile(r"^[ \t]*+(?:>>>|\.\.\.)(?: |$)|^[ \t]*+(?:>>>|In \[\d++\]: |\.\.\.: )", re.MULTILINE)
_MARGIN = re.compile(r"(?:[ \t]*+\n)*+([ \t]*+> |[ \t]++)")
_QUOTED_CODE = re.compile(
    rf"""\\*+(['"`])(?=(?:{NAME} *= *)?{DOTTED}\(|import |from |\./|[\w-]++ --|curl |[A-Z]{{3,7}} [/h{{])"""
)


def undo_escapes(code: Excerpt) -> Excerpt:
    """Restore quotes and line breaks, and drop prompt markers."""
    if not code.text.isascii():
        code = code.sub(_TYPOGRAPHIC, lambda match: _PLAIN_FORMS[match.group()])
    if "\\" in code.text:
        code = code.sub(_ESCAPED_QUOTE, lambda _: "")
    if "\\" in code.text:
        tokens = _STRING_OR_BREAK.finditer(code.text)
        code = code.edit([edit for token in tokens if "\\" in token[0] for edit in _breaks(token)])
    return code.sub(_PROMPT_MARKER, lambda _: "") if has_prompts(code.text) else code


def _breaks(token: re.Match[str]) -> list[tuple[int, int, str]]:
    text = token.group()
    if text[0] == "\\":
        return [(*token.span(), "\n" if text[-1] == "n" else "\t")] if text[-1] in "nt" else []
    # A quote that closes on a later line, or never, is an apostrophe or a stray: it holds no string.
    is_string = text[:3] in ("'''", '"""') or (
        text[-1] == text[0] and token.string[token.end() : token.end() + 1] in " ,)]}:.+%\\\n\"'"
    )
    return [] if is_string else [(*each.span(), "\n") for each in _LITERAL_BREAK.finditer(token.string, *token.span())]


def has_prompts(text: str) -> bool:
    return ">>>" in text or "In [" in text


def has_literal_breaks(text: str) -> bool:
    """Whether its lines were stored as one, in which a comment would hide all that follows."""
    return "\\n" in text and "\n" not in text and "#" in text


def dedent(code: Excerpt) -> Excerpt:
    """Take the first line's indentation, or Markdown's quotation mark, from every line."""
    margin = _MARGIN.match(code.text) if "\n" in code.text else None
    return code.sub(re.compile(f"^(?:{margin[1]}|>$)", re.MULTILINE), lambda _: "") if margin else code


def strip_stray_quotes(code: Excerpt) -> Excerpt:
    """Drop the quote that opens a piece of code, and its partner at the end."""
    opening = _QUOTED_CODE.match(code.text)
    if not opening:
        return code
    inner, quote = code.cut(opening.end()), opening[1]
    body = inner.text.rstrip(" .,")
    return inner.cut(0, len(body[:-1].rstrip("\\"))) if body.endswith(quote) and body.count(quote) % 2 else inner

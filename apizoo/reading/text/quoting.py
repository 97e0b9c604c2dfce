"""The lexer for text that mixes prose and code: what is quoted there, and what is only mentioned."""

import re
from typing import Literal, NamedTuple

from apizoo.reading.limits import MAX_COMMAND
from apizoo.reading.text.markers import PREFIX, regex

_VALUE_TAG = rf"{PREFIX}(?:param(?:eter)?|arg_value)\b"
_OPENING = (
    r"""(?<![\w\\)\]}'"`])(?:[rRbBfFuU]{1,2})?(?P<quote>'{3}|"{3}|\\*+['"])"""
    r"|(?<!`)(?P<ticks>`++)"
    r"|(?<!\S)(?P<comment>#(?! of |\d)|//)"
    r"""|(?<=[:\[,])(?P<delimiter><\|"\|>|<escape>)"""
    r"""|(?<!<)<<-? ?['"]?(?P<here_document>[A-Z_]{2,40}+)['"]?(?=[^\n]{0,200}+\n)"""
    rf"|<(?P<value>{_VALUE_TAG})[^<>\n]{{0,200}}+>"
)
# Right after a marker, whose last character says nothing about what follows.
_FIRST_OPENING = r"""[rRbBfFuU]{0,2}(?P<quote>'{3}|"{3}|\\*+['"])|(?P<comment>#|//)"""
_CODE_BEFORE = r"(?:[=(\[{,:+]|\breturn|\n|\A)[ \t]*\Z"
_NOUN_AFTER = r" (?:tag|token|marker|block|section|element|delimiter)s?\b(?! ?[=(\d])"
_SENTENCE_AFTER = r" [a-z]++(?=[ .,;:]\D|[.,;:]?\s|\.?\Z)(?!\.\w| =| ?[<{])|[.,;:)?!](?!\w)|\.\.\.|</"
_WORD_BEFORE = r"\w[,:]? \(?\Z"
_SMALL_WORD_BEFORE = r"(?i)\b(?:the|an?|and|or|after|before|until|on|at|in|with|of|by|to|from) \Z"
_LONGEST_COMMENT = 400


class Quote(NamedTuple):
    kind: Literal["string", "backticks", "comment"]
    start: int
    end: int


class Quotes:
    """The strings, inline code and comments of a text, read from left to right."""

    def __init__(self, text: str, position: int = 0) -> None:
        self._text = text
        self.restart(position)

    def restart(self, position: int) -> None:
        """Start again at a real marker, past which nothing stays open."""
        self._start = self._position = position
        self._last: Quote | None = None

    def around(self, index: int) -> Quote | None:
        """What holds the character at `index`, which may not decrease from one call to the next."""
        while self._position <= index:
            first = (
                regex(_FIRST_OPENING).match(self._text, self._start, index) if self._position == self._start else None
            )
            opening = first or regex(_OPENING).search(self._text, self._position, index)
            if not opening:
                self._position = index
                return None
            self._last = self._read(opening)
            self._position = self._last.end if self._last else opening.end()
        return self._last

    def _read(self, opening: re.Match[str]) -> Quote | None:
        kind = str(opening.lastgroup)
        text, mark, (start, inside) = self._text, opening[kind], opening.span()
        if kind == "comment":
            line = text[inside : inside + _LONGEST_COMMENT].partition("\n")[0]
            return Quote("comment", start, inside + len(line))
        if kind == "value":
            closing = regex(rf"<(/?){_VALUE_TAG}").search(text, inside)
            return Quote("string", start, closing.end()) if closing and closing[1] else None
        if kind == "here_document":
            closing = regex(rf"\n[ \t]*+{mark}(?![^\n])").search(text, inside, inside + MAX_COMMAND)
            return Quote("string", start, closing.end()) if closing else None
        if kind == "delimiter":
            end = text.find(mark, inside) + len(mark)
            return Quote("string", start, end) if end > inside and text.startswith(tuple(",]}"), end) else None
        if kind == "ticks":
            is_template = mark == "`" and preceded_by(r"[=(] ?\Z", text, start)
            body = r"[^`]*+`" if is_template else r"[^`\n]*+`" if mark == "`" else r"(?:[^`\n]|`(?!`))*+``"
            rest = regex(rf"{body}(?![\w`])").match(text, inside) if len(mark) < 3 else None
            return Quote("string" if is_template else "backticks", start, rest.end()) if rest else None
        return self._read_string(mark, start, inside)

    def _read_string(self, mark: str, start: int, inside: int) -> Quote | None:
        text, quote = self._text, mark[-1]
        if mark[0] == "\\":
            body = rf"[^{quote}\n]*+(?<=\\){quote}"
        elif len(mark) == 1:
            body = rf"(?:[^{quote}\\\n]|\\.)*+{quote}"
        elif start == self._start or preceded_by(_CODE_BEFORE, text, start):
            body = rf"(?:(?!{mark}).)*+{mark}"
        else:
            return None
        rest = regex(rf"{body}(?!\w|{quote}{quote})").match(text, inside)
        if not rest or self._opens_another(mark.lstrip("\\"), rest.end()):
            return None
        return Quote("string", start, rest.end())

    def _opens_another(self, quote: str, end: int) -> bool:
        """Whether the quote that seems to close a string opens one, so that the first was a stray."""
        if not preceded_by(r"[=(\[{,:] ?[rbf]?\Z", self._text, end - len(quote)):
            return False
        rest = self._text[end : end + 2000]
        if len(quote) == 1:
            rest = regex(r"\\.|(?<=\w)'(?=\w)").sub("", rest[:200].partition("\n")[0])
        return rest.count(quote) % 2 == 1


def preceded_by(pattern: str, text: str, index: int) -> bool:
    """Whether a short `pattern`, which ends in `\\Z`, matches just before `index`."""
    return regex(pattern).search(text, max(0, index - 24), index) is not None


def is_named(marker: re.Match[str]) -> bool:
    """Whether a noun follows it, as in "the <think> tag"."""
    return regex(_NOUN_AFTER).match(marker.string, marker.end()) is not None


def is_mentioned(marker: re.Match[str], *, closing: bool = False) -> bool:
    """Whether it is a word of a sentence. A real closing marker follows prose too, so it takes more to be one."""
    text = marker.string
    before = _SMALL_WORD_BEFORE if closing else _WORD_BEFORE
    if is_named(marker) and (not closing or preceded_by(r"\w \Z", text, marker.start())):
        return True
    if not closing and preceded_by(r"[(=,s] ?/[\^(]*\Z", text, marker.start()):  # a JavaScript or sed pattern
        return True
    return preceded_by(before, text, marker.start()) and bool(regex(_SENTENCE_AFTER).match(text, marker.end()))

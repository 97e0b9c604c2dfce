"""The shell's lexer: words as a shell would split them, with variables and here-documents filled in.

Answers hold placeholders such as `<id>`, unquoted URLs and the line continuations of Windows, which it reads as meant.
"""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from apizoo.reading.excerpt import Span
from apizoo.reading.limits import MAX_COMMAND

# A backtick or a caret continues a line in PowerShell and cmd.
SPACE = re.compile(r"(?:[ \t]|\\[ \t]*+(?:#[^\n]*+)?\n|(?<= )[`^][ \t]*+\n(?=[ \t]*+[-\"'h])|\\[ \t]++(?=-))*+")
_PLACEHOLDER = r"<[\w][\w ./:@,-]{0,60}+(?<! )>"
_APOSTROPHE = r"(?<=[A-Za-z])'(?=[a-z]{1,2}\b[^'\n]*+(?:\n|\Z))"
_PART = re.compile(
    rf"""(?P<plain>(?:{_PLACEHOLDER}|{_APOSTROPHE}|&(?=\w)|\([^\s()'"]*+\)|[^\s'"\\$`|;&<>()])++)"""
    r"""|'(?P<single>[^']*+)'|\$'(?P<escaped>(?:[^'\\]|\\.)*+)'|(?P<double>")|(?P<dollar>\$)|\\(?P<literal>[^\nn])"""
)
_IN_QUOTES = re.compile(r"""\\(?P<literal>["\\$`])|\\\n|(?P<dollar>\$)|(?P<plain>[^"\\$]++|\\)""")
_QUOTE = re.compile('"')
_BACKTICKS = re.compile(r"`(?=[^`\n]++`)")
_ARITHMETIC = re.compile(r"\(\((?:[^()\n]|\([^()\n]*+\))*+\)\)")
_BRACKET = re.compile(r"\(")
_VARIABLE = re.compile(
    r"\$(?:(?:env:)?(?P<bare>[A-Za-z_]\w*+|[\d@*])|\{(?P<braced>\w++)(?::?[-=](?P<default>[^{}]*+))?[^{}]*+\})"
)
_REDIRECTION = re.compile(rf"(?!{_PLACEHOLDER})(?:\d?>>?|&>>?|<(?!<))(?:&[\d-]|[ \t]*+)")
_PROCESS_SUBSTITUTION = re.compile(r"@?[<>]\(")
_HERE_STRING = re.compile(r"<<<(?!\w++>)[ \t]*+")
_HERE_DOCUMENT = re.compile(r"""<<-?[ \t]*+(?P<quote>['"\\]?)(?P<end>\w++)['"]?""")
UNKNOWN_OUTPUT = "${output}"


class UnclosedError(Exception):
    """A quote is never closed."""


class Words(NamedTuple):
    words: list[str]
    spans: list[Span]
    end: int  # of the last of them, or of a here-document
    standard_input: str | None


class Lexer:
    """A variable that is not known stays in its word, as `$NAME` or `${name}`."""

    def __init__(
        self, text: str, variables: Mapping[str, str], substitute: Callable[[], str], *, has_backticks: bool
    ) -> None:
        """`substitute` reads commands up to a closing bracket or the limit, and gives their output.

        Without `has_backticks`, a backtick ends inline code.
        """
        self._text, self._variables, self._substitute, self._has_backticks = text, variables, substitute, has_backticks
        self.start_at(0)

    def start_at(self, position: int) -> None:
        self.position, self._limit = position, min(len(self._text), position + MAX_COMMAND)
        self._filled_in = 0
        self._documents_end = 0

    def peek(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.match(self._text, self.position, self._limit)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := self.peek(pattern):
            self.position = match.end()
        return match

    def skip_here_documents(self) -> None:
        """Those that the line which has just ended opened."""
        self.position = max(self.position, self._documents_end)

    def words(self) -> Words:
        """Up to the next operator, comment or line break, without redirections."""
        words, spans, end = [], [], self.position
        standard_input, document = None, None
        while self.take(SPACE) and not self._text.startswith("#", start := self.position):
            if opening := self.take(_HERE_DOCUMENT):
                document = opening
            elif self.take(_HERE_STRING):
                standard_input = self.word()
            elif not self.peek(_PROCESS_SUBSTITUTION) and (redirection := self.take(_REDIRECTION)):
                if "&" not in redirection[0][1:]:
                    self.word()
            else:
                word = self.word()
                if self.position == start:
                    break
                words.append(word)
                spans.append(Span(start, self.position))
            end = self.position
        if document:
            standard_input, end = self._here_document(document), self._documents_end
        return Words(words, spans, end, standard_input)

    def word(self) -> str:
        if self.take(_PROCESS_SUBSTITUTION):
            self._substitute()
            return "${file}"
        pieces = []
        while (piece := self._part()) is not None:
            pieces.append(piece)
        if self._text.startswith("'", self.position, self._limit):
            raise UnclosedError
        return "".join(pieces)

    def _part(self) -> str | None:
        if self._has_backticks and self.take(_BACKTICKS):
            end = self._text.index("`", self.position)
            output = self._within(self.position, end, self._substitute)
            self.position = end + 1
            return output
        if not (part := self.take(_PART)):
            return None
        if part["double"]:
            text = self._expanded()
            if not self.take(_QUOTE):
                raise UnclosedError
            return text
        if part["escaped"]:
            return re.sub(r"\\(['\\n])", lambda escape: escape[1].replace("n", "\n"), part["escaped"])
        return self._dollar() if part["dollar"] else part[part.lastindex or 0]

    def _expanded(self) -> str:
        """Up to the next double quote."""
        pieces = []
        while part := self.take(_IN_QUOTES):
            pieces.append(self._dollar() if part["dollar"] else part["literal"] or part["plain"] or "")
        return "".join(pieces)

    def _dollar(self) -> str:
        if self.take(_ARITHMETIC):
            return UNKNOWN_OUTPUT
        if self.take(_BRACKET):
            return self._substitute()
        if not (match := _VARIABLE.match(self._text, self.position - 1, self._limit)):
            return "$"
        self.position, name = match.end(), match["bare"] or match["braced"]
        if match.group().startswith(f"${{{name}:+-"):  # options that are given only if it is set
            return "..."
        value = self._variables.get(name, match["default"] or "")
        self._filled_in += len(value)
        if value and self._filled_in <= MAX_COMMAND:
            return value
        if match.group().endswith("[@]}"):
            return match.group()
        return f"${name}" if match["bare"] and name.isupper() else f"${{{name}}}"

    def _here_document(self, opening: re.Match[str]) -> str:
        start = self._text.find("\n", max(self.position, self._documents_end), self._limit) + 1 or self._limit
        closing = re.compile(rf"^[ \t]*+{opening['end']}\b", re.MULTILINE).search(self._text, start, self._limit)
        end, documents_end = closing.span() if closing else (self._limit, self._limit)
        text = self._text[start:end] if opening["quote"] else self._within(start, end, self._expanded_with_quotes)
        self._documents_end = documents_end
        return text

    def _expanded_with_quotes(self) -> str:
        pieces = [self._expanded()]
        while self.take(_QUOTE):
            pieces.append(self._expanded())
        return '"'.join(pieces)

    def _within(self, start: int, end: int, read: Callable[[], str]) -> str:
        outer = self.position, self._limit
        self.position, self._limit = start, end
        text = read()
        self.position, self._limit = outer
        return text

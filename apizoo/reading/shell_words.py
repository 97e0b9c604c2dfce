"""Splitting a command into words as a shell would, with its variables and here-documents filled in."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from apizoo.reading.limits import MAX_COMMAND
from apizoo.reading.tokens import closing_bracket

# A backtick or a caret continues a line in PowerShell and cmd.
_SPACE = re.compile(r"(?:[ \t]|\\[ \t]*+(?:#[^\n]*+)?\n|(?<= )[`^][ \t]*+\n(?=[ \t]*+[-\"'h])|\\[ \t]++(?=-))*+")
_PART = re.compile(
    r"""'(?P<single>[^']*+)'|\$'(?P<escaped>(?:[^'\\]|\\.)*+)'|(?P<double>")|(?P<dollar>\$)|\\(?P<literal>[^\n])"""
    r"""|(?P<plain>(?:<[\w -]{1,60}+>|&(?=\w)|\([^\s()'"]*+\)|[^\s'"\\$`|;&<>()])++)"""
)
_IN_DOUBLE_QUOTES = re.compile(r"""\\(?P<literal>["\\$`])|\\\n|(?P<dollar>\$)|(?P<plain>[^"\\$]++|\\)""")
_VARIABLE = re.compile(
    r"\$(?:(?:env:)?(?P<bare>[A-Za-z_]\w*+|[\d@*])|\{(?P<braced>\w++)(?::?[-=](?P<default>[^{}]*+))?[^{}]*+\})"
)
_REDIRECTION = re.compile(r"(?:\d?>>?|&>|<(?![<\w]))(?:&\d|[ \t]*+[^\s|;&)]++)")
_PROCESS_SUBSTITUTION = re.compile(r"@?[<>](?=\()")
_HERE_DOCUMENT = re.compile(r"""<<-?[ \t]*+(?P<quote>['"\\]?)(?P<end>\w++)['"]?""")
_CAT = re.compile(r"\(\s*+cat\s*+(?=<<)")
_JQ_FILTER = re.compile(r"\(\s*+jq\s[^']*+'\s*+(\{[^']*+)'\s*+\)")
_JQ_KEY = re.compile(r""""(?:[^"\\]|\\.)*+"|(?<=[{,])\s*+(\w++)(?=\s*+:)""")


@dataclass(slots=True)
class ShellScope:
    """What the blocks of an answer have defined so far."""

    variables: dict[str, str] = field(default_factory=dict)
    functions: dict[str, str] = field(default_factory=dict)  # their bodies


class Words(NamedTuple):
    words: list[str]
    end: int
    standard_input: str | None = None


def split_command(text: str, start: int, variables: Mapping[str, str]) -> Words | None:
    """None where a quote is never closed. A variable that is not known stays, as `$NAME` or `${name}`."""
    return _Splitter(text, start, variables).command()


def read_word(text: str, start: int, variables: Mapping[str, str]) -> tuple[str | None, int]:
    """The word at `start`, such as the value of an assignment, and where it ends."""
    splitter = _Splitter(text, start, variables)
    return splitter.word(), splitter.position


class _Splitter:
    def __init__(self, text: str, start: int, variables: Mapping[str, str]) -> None:
        self._text, self._variables = text, variables
        self.position, self._limit = start, min(len(text), start + MAX_COMMAND)
        self._filled_in = 0

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self._text, self.position, self._limit):
            self.position = match.end()
        return match

    def command(self) -> Words | None:
        words, opening = [], None
        while self._take(_SPACE) and not self._text.startswith("#", start := self.position):
            if found := self._take(_HERE_DOCUMENT):
                opening = found
            elif self._take(_PROCESS_SUBSTITUTION):
                self.position = closing_bracket(self._text, self.position, self._limit) or self._limit
                words.append("${file}")
            elif not self._take(_REDIRECTION):
                if (word := self.word()) is None:
                    return None
                if self.position == start:
                    break
                words.append(word)
        standard_input = self._here_document(opening) if opening else None
        return Words(words, self.position, standard_input)

    def word(self) -> str | None:
        pieces = []
        while part := self._take(_PART):
            if part["double"]:
                pieces.append(self._expanded())
                if not self._text.startswith('"', self.position, self._limit):
                    return None
                self.position += 1
            elif part["escaped"]:
                pieces.append(re.sub(r"\\(['\\n])", lambda escape: escape[1].replace("n", "\n"), part["escaped"]))
            else:
                pieces.append(self._dollar() if part["dollar"] else part[part.lastindex or 0])
        return None if self._text.startswith("'", self.position, self._limit) else "".join(pieces)

    def _expanded(self) -> str:
        """Up to the next double quote."""
        pieces = []
        while part := self._take(_IN_DOUBLE_QUOTES):
            pieces.append(self._dollar() if part["dollar"] else part["literal"] or part["plain"] or "")
        return "".join(pieces)

    def _dollar(self) -> str:
        if self._text.startswith("(", self.position):
            return self._substitution()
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

    def _substitution(self) -> str:
        """Of other commands, only `cat` with a here-document and `jq` with an object give what can be known."""
        start, output = self.position, "${output}"
        if self._take(_CAT) and (opening := self._take(_HERE_DOCUMENT)):
            output = self._here_document(opening)
            self.position = self._text.find(")", self.position, self._limit) + 1 or self._limit
        elif jq := self._take(_JQ_FILTER):
            output = _JQ_KEY.sub(lambda key: f'"{key[1]}"' if key[1] else key.group(), jq[1])
        else:
            self.position = closing_bracket(self._text, start, self._limit) or self._limit
        return output

    def _here_document(self, opening: re.Match[str]) -> str:
        start = self._text.find("\n", self.position, self._limit) + 1 or self._limit
        closing = re.compile(rf"^[ \t]*+{opening['end']}\b", re.MULTILINE).search(self._text, start, self._limit)
        end, self.position = closing.span() if closing else (self._limit, self._limit)
        if opening["quote"]:
            return self._text[start:end]
        inner = _Splitter(self._text[start:end].replace("<<", "< <"), 0, self._variables)
        pieces = [inner._expanded()]
        while inner.position < inner._limit:
            inner.position += 1
            pieces.append(inner._expanded())
        return '"'.join(pieces)

"""Gemma's arguments: JSON with bare keys, and a token on each side of a string."""

from apizoo.reading.limits import MAX_NESTING, too_deep
from apizoo.reading.text.markers import regex
from apizoo.reading.tokens import JSON_STRING
from apizoo.reading.tools.call import Untyped
from apizoo.reading.tools.values import strict_json

_DELIMITER = r'<\|"\|>|<escape>'
_KEY = rf'(?:{_DELIMITER}|")?([^\s:,"<>{{}}\[\]]++)(?:{_DELIMITER}|")?\s*+:'
_SCALAR = rf"{JSON_STRING}|[\w.+-]++"
# With its delimiters gone, a string runs to the next key. The template puts no space before one.
_STRIPPED_VALUE = r"(?:[^,{}]|,(?![A-Za-z_][\w-]*+:)|\{[^{}]*+\})*+"
_STRIPPED_ITEM = r"[^,\]]++"


class GemmaParser:
    def __init__(self, text: str, position: int, *, stripped: bool) -> None:
        """If `stripped`, a server may have dropped the delimiters."""
        self._text = text
        self._stripped = stripped
        self.position = position

    def arguments(self) -> dict[str, object] | None:
        try:
            self._expect(r"\{")
            return self._object(0)
        except ValueError:
            return None

    def _take(self, pattern: str) -> str | None:
        match = regex(rf"\s*+(?:{pattern})").match(self._text, self.position)
        if not match:
            return None
        self.position = match.end()
        return match[match.lastindex or 0].strip()

    def _expect(self, pattern: str) -> str:
        if (token := self._take(pattern)) is None:
            raise ValueError(f"expected {pattern}")
        return token

    def _object(self, depth: int) -> dict[str, object]:
        fields: dict[str, object] = {}
        while not self._take(r"\}"):
            if fields:
                self._expect(",")
            key = self._expect(_KEY)
            fields[key] = self._value(depth + 1, _STRIPPED_VALUE)
        return fields

    def _list(self, depth: int) -> list[object]:
        items: list[object] = []
        while not self._take(r"\]"):
            if items:
                self._expect(",")
            items.append(self._value(depth + 1, _STRIPPED_ITEM))
        return items

    def _value(self, depth: int, bare: str) -> object:
        if depth > MAX_NESTING:
            raise too_deep()
        if bracket := self._take(r"[\[{]"):
            return self._object(depth) if bracket == "{" else self._list(depth)
        if delimiter := self._take(_DELIMITER):
            start, end = self.position, self._text.find(delimiter, self.position)
            self.position = len(self._text) if end < 0 else end
            self._expect(_DELIMITER)
            return self._text[start:end]
        if not self._stripped or self._text.startswith('"', self.position):
            return strict_json(self._expect(_SCALAR))
        word = self._expect(bare)
        if depth == 1:
            return Untyped(word)
        try:
            return strict_json(word)
        except ValueError:
            return word

"""MiniMax M3's arguments: elements that are named after them, and that may nest."""

import json
from collections.abc import Sequence

from apizoo.reading.limits import MAX_NESTING, too_deep
from apizoo.reading.text.markers import regex
from apizoo.reading.tools.call import Untyped
from apizoo.reading.tools.values import strict_json

NAMESPACE = r"\]<\]minimax\[>\["  # before each tag, unless a server has stripped it
ELEMENT = r"<(?!param(?:eter)?\b|invoke\b|tool_call>)([^\s<>/=][^<>=\n]{0,200}+)>"

Children = Sequence[tuple[str, Untyped]]


class ElementParser:
    def __init__(self, text: str, position: int, namespace: str) -> None:
        self._text = text
        self._namespace = namespace
        self.position = position

    def arguments(self) -> dict[str, object] | None:
        try:
            children = self._children(0)
            if not self._take(f"{self._namespace}</invoke>") and not (children and self._take(r"\Z")):
                return None
        except ValueError:
            return None
        return {**fields_of(children)}

    def _take(self, pattern: str) -> str | None:
        match = regex(rf"\s*+{pattern}").match(self._text, self.position)
        if not match:
            return None
        self.position = match.end()
        return match[match.lastindex or 0] or " "

    def _children(self, depth: int) -> Children:
        if depth > MAX_NESTING:
            raise too_deep()
        children = []
        while name := self._take(self._namespace + ELEMENT):
            children.append((name, self._value(name, depth + 1)))
        return children

    def _value(self, name: str, depth: int) -> Untyped:
        if children := self._children(depth):
            if self._take(rf"{self._namespace}</([^<>]*+)>") != name:
                raise ValueError(f"{name} is not closed")
            return _nested(children)
        start = self.position
        for closing in regex(rf"{self._namespace}</([^<>]*+)>").finditer(self._text, start):
            self.position = closing.end()
            if closing[1] == name:
                return Untyped(self._text[start : closing.start()])
            if self._namespace or closing[1] == "invoke":
                break
        raise ValueError(f"{name} is not closed")


def fields_of(children: Children) -> dict[str, Untyped]:
    """A name that is repeated holds a list."""
    by_name: dict[str, list[Untyped]] = {}
    for name, value in children:
        by_name.setdefault(name, []).append(value)
    return {
        name: values[0] if len(values) == 1 else _nested([("item", each) for each in values])
        for name, values in by_name.items()
    }


def are_items(children: Children) -> bool:
    """The chat template writes a list's items as `<item>`."""
    return all(name == "item" for name, _ in children)


def _nested(children: Children) -> Untyped:
    if are_items(children):
        likeliest: object = [_likeliest(value) for _, value in children]
    else:
        likeliest = {name: _likeliest(value) for name, value in fields_of(children).items()}
    return Untyped(json.dumps(likeliest, ensure_ascii=False), tuple(children))


def _likeliest(value: Untyped) -> object:
    try:
        return strict_json(value.text)
    except ValueError:
        return value.text

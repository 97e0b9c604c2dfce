"""Where the keys and values of a text are written, in any notation: code, JSON, a query, a form or tags.

It serves only to point at a word. What the text means is for the readers to say.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from apizoo.reading.excerpt import Excerpt, Span
from apizoo.reading.tokens import STRING

Path = tuple[str | int, ...]

_WORD = r"[\w$](?:[\w$]|-(?=\w))*+"
_TOKEN = re.compile(
    rf"""(?P<target>{_WORD}(?:\.{_WORD}|\[(?:'[^'\n]*+'|"[^"\n]*+"|\d++)\])++)[ \t]*+=(?![=>])"""
    r"|(?P<fence>```)|(?P<comment>(?<!\S)(?:#|//)[^\n]*+)"
    rf"""|(?:(?<!\w)[rbfu]{{1,2}})?(?P<string>{STRING}|`[^`]{{0,5000}}+`|<\|"\|>.*?<\|"\|>|<escape>.*?<escape>)"""
    rf"|(?P<word>{_WORD})|(?P<open>[(\[{{])|(?P<close>[)\]}}])|(?P<separator>[,;])|(?P<line>\n)"
    r"|(?P<assign>:(?!//)|(?<![=!<>])=(?![=>]))|\S",
    re.DOTALL,
)
_QUOTE = re.compile(r"""<\|"\|>|<escape>|'''|\"\"\"|.""")
_STEP = re.compile(r"""\[['"]?([^\]'"]*+)['"]?\]|([^.\[]++)""")
_ESCAPED_QUOTE = re.compile(r"""\\++(?=['"])""")
_PAIR = re.compile(r"""(?<![^\s?&'"+])(?P<name>[\w.$-]++(?:\[[\w.$-]*+\])*+)=(?P<value>[^\s&'"]*+)""")
_PAIR_STEP = re.compile(r"[^\[\]]++")
_TAG = re.compile(
    r"""<[^<>\s]{0,20}? ?param(?:eter)?(?: ?= ?|\s*+name ?= ?["']?)([^"'<>\n]++)[^<>\n]*+>"""
    r"|<[^<>/]{0,20}?arg_key[^<>]*+>\s*+([^<>]*?)\s*+</.*?arg_value[^<>]*+>"
    r'|<\|open\|>argument key="([^"\n]++)[^<>\n]*+<\|sep\|>',
    re.DOTALL,
)
_TAG_END = re.compile(r"</[^<>]{0,20}?(?:param|arg_value)|<\|close\|>|\Z")
_ELEMENT = re.compile(r"<(?P<slash>/?)(?P<name>[\w$.-]++)>")
_NAMESPACE = "]<]minimax[>["
_DEEPEST = 100


class OutlineItem(NamedTuple):
    """An argument, a field or an item. Spans are offsets in the text that its excerpt was first taken from."""

    path: Path  # the keys and positions that lead to it, those of variables and calls included
    key: Span | None  # without its quotes
    value: Span


@dataclass(slots=True)
class _Bracket:
    """An open bracket, and the item that is being read in it."""

    mark: str
    path: Path
    index: int = 0
    steps: Path = ()
    key: Span | None = None
    tokens: list[re.Match[str]] = field(default_factory=list)  # of its value
    label: re.Match[str] | None = None  # a first item that is a string, as in `append("key", value)`

    @property
    def item_path(self) -> Path:
        return self.path + (self.steps or ((self.index,) if self.mark else ()))


def outline_code(code: Excerpt, within: Path = ()) -> Iterator[OutlineItem]:
    """Python, JavaScript or JSON, and the JSON and queries in their strings."""
    stack = [_Bracket("", within)]
    for token in _TOKEN.finditer(code.text):
        kind, top = token.lastgroup, stack[-1]
        if kind == "target":
            yield from _end_item(code, top)
            steps = [*_STEP.finditer(code.text, *token.span(kind))]
            top.steps = tuple(step[1] or step[2] or "" for step in steps)
            top.key = Span(*steps[-1].span(steps[-1].lastindex or 0))
        elif kind == "assign":
            _take_key(top, token)
        elif kind == "open" and len(stack) < _DEEPEST:
            top.tokens.append(token)
            stack.append(_Bracket(token[0], top.item_path))
        elif kind == "close" and top.mark:
            yield from _end_item(code, stack.pop(), is_last=True)
            stack[-1].tokens.append(token)
        elif kind == "fence":
            stack = [_Bracket("", within)]
        elif kind == "separator" or (kind == "line" and top.tokens and top.mark in ("", "{")):
            yield from _end_item(code, top)
        elif kind not in ("comment", "line"):
            top.tokens.append(token)
            if kind == "string":
                yield from _in_string(code.cut(*_inside(token)), top.item_path)
    yield from _end_item(code, stack[-1])


def _take_key(bracket: _Bracket, sign: re.Match[str]) -> None:
    if bracket.steps and sign[0] == "=":  # what stood before it was a type
        bracket.tokens = []
    elif not bracket.steps and bracket.tokens and bracket.tokens[-1].lastgroup in ("word", "string"):
        bracket.key = key = _inside(bracket.tokens[-1])
        bracket.steps, bracket.tokens = (sign.string[key.start : key.end],), []


def _end_item(code: Excerpt, bracket: _Bracket, *, is_last: bool = False) -> Iterator[OutlineItem]:
    if tokens := bracket.tokens:
        only = tokens[0] if len(tokens) == 1 else None
        value = code.span(*(_inside(only) if only else (tokens[0].start(), tokens[-1].end())))
        yield OutlineItem(bracket.item_path, bracket.key and code.span(*bracket.key), value)
        if not bracket.steps:
            is_shorthand = bracket.mark == "{" and only and only.lastgroup == "word"
            if label := only if is_shorthand else bracket.label if is_last and bracket.index == 1 else None:
                key = _inside(label)
                yield OutlineItem((*bracket.path, code.text[key.start : key.end]), code.span(*key), value)
            bracket.label = only if only and only.lastgroup == "string" else None
        bracket.index += 1
    bracket.steps, bracket.key, bracket.tokens = (), None, []


def _inside(token: re.Match[str]) -> Span:
    if token.lastgroup != "string":
        return Span(*token.span())
    start, end = token.span("string")
    quote = _QUOTE.findall(token["string"][:8])[0]
    return Span(start + len(quote), max(start + len(quote), end - len(quote)))


def _in_string(content: Excerpt, within: Path) -> Iterator[OutlineItem]:
    if content.text.lstrip().startswith(("{", "[")) and len(within) < _DEEPEST:
        yield from outline_code(content.sub(_ESCAPED_QUOTE, lambda _: ""), within)
    elif "=" in content.text and " " not in content.text.partition("=")[0]:
        yield from outline_pairs(content, within)


def outline_pairs(text: Excerpt, within: Path = ()) -> Iterator[OutlineItem]:
    """Of a query or a form, in which `filter[port]` is a field of `filter`."""
    for pair in _PAIR.finditer(text.text):
        path = (*within, "?")
        for step in _PAIR_STEP.finditer(text.text, *pair.span("name")):
            path += (int(step[0]) if step[0].isdecimal() and len(step[0]) < 9 else step[0],)
            yield OutlineItem(path, text.span(*step.span()), text.span(*pair.span("value")))


def outline_command(command: Excerpt) -> Iterator[OutlineItem]:
    """Its pairs, and the JSON that it holds, however that is quoted."""
    yield from outline_pairs(command)
    if opening := re.search(r"""(?:\[\s*+)?\{(?=\s*+(?:\\*+['"]|\w++:))""", command.text):
        yield from outline_code(command.cut(opening.start()).sub(_ESCAPED_QUOTE, lambda _: ""))


def outline_tool_call(call: Excerpt) -> Iterator[OutlineItem]:
    """From the tool's name, or from the start of its arguments."""
    text = call.text
    tag, element = _TAG.search(text), _ELEMENT.search(text)
    first = min(each.start() if each else len(text) for each in (tag, element))
    if (brace := text.find("{", 0, first)) >= 0:
        is_quoted = text.startswith('"{')  # as OpenAI's arguments are
        yield from outline_code(call if is_quoted else call.cut(brace))
    elif tag:
        yield from _tagged(call)
    else:
        yield from _elements(call)


def _tagged(call: Excerpt) -> Iterator[OutlineItem]:
    position = 0
    while tag := _TAG.search(call.text, position):
        closing = _TAG_END.search(call.text, tag.end())
        position = closing.start() if closing else len(call.text)
        group, value = tag.lastindex or 0, call.cut(tag.end(), position).strip()
        yield OutlineItem((tag[group].strip(),), call.span(*tag.span(group)), value.span(0, len(value.text)))
        yield from _in_string(value, (tag[group].strip(),))


def _elements(call: Excerpt) -> Iterator[OutlineItem]:
    opened: list[tuple[Path, re.Match[str]]] = []
    counts: dict[Path, int] = {}
    for tag in _ELEMENT.finditer(call.text):
        if not tag["slash"]:
            owner = opened[-1][0] if opened else ()
            counts[owner] = index = counts.get(owner, -1) + 1
            opened.append(((*owner, index if tag["name"] == "item" else tag["name"])[:_DEEPEST], tag))
        elif opened and opened[-1][1]["name"] == tag["name"]:
            path, opening = opened.pop()
            value = call.text[opening.end() : tag.start()].removesuffix(_NAMESPACE)
            yield OutlineItem(
                path, call.span(*opening.span("name")), call.span(opening.end(), opening.end() + len(value))
            )

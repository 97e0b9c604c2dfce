"""Parsing JavaScript and TypeScript, also where the code was cut off or damaged."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from tree_sitter import Language, Node, Parser

from apizoo.reading.damage import undo_escapes
from apizoo.reading.excerpt import Excerpt
from apizoo.reading.limits import MAX_BROKEN_LINES, MAX_NESTING, too_broken, too_deep

Grammar = Literal["javascript", "typescript", "tsx"]

_GRAMMARS: dict[str, tuple[Grammar, ...]] = {"ts": ("typescript", "tsx"), "tsx": ("tsx",)}
_GRAMMARS |= dict.fromkeys(("typescript", "mts", "cts", "deno"), _GRAMMARS["ts"])
_NOT_ASCII = re.compile(r"[^\x01-\x7f]")
_TOKEN = re.compile(
    r"""//[^\n]*+|/\*.*?(?:\*/|\Z)|'(?:[^'\\\n]|\\.)*+'?|"(?:[^"\\\n]|\\.)*+"?|`(?:[^`\\]|\\.)*+`?|[][(){}]""",
    re.DOTALL,
)
_CLOSING = {"(": ")", "[": "]", "{": "}"}


class Parsed(NamedTuple):
    root: Node  # its offsets are those of `code`
    code: Excerpt
    end: int  # what follows was added, to close what the code leaves open


def parse(code: Excerpt, label: str) -> Parsed:
    """The first reading that has no error, else the one with the fewest. Raises TooComplexError."""
    grammars = _GRAMMARS.get(label, ("javascript", "tsx"))
    tried = []
    for candidate, end in _candidates(code):
        # One byte for each character, so that the tree's offsets are the text's.
        source = _NOT_ASCII.sub(lambda match: " " if match.group().isspace() else "x", candidate.text).encode()
        for grammar in grammars:
            parsed = Parsed(_parser(grammar).parse(source).root_node, candidate, end)
            if not parsed.root.has_error:
                return parsed
            broken = [*errors(parsed.root)]
            lines = sum(candidate.text.count("\n", each.start_byte, each.end_byte) + 1 for each in broken)
            tried.append((lines, parsed))
    lines, parsed = min(tried, key=lambda each: each[0])
    if lines > MAX_BROKEN_LINES:
        raise too_broken()
    return parsed


def errors(root: Node, passing_over: str = "") -> Iterator[Node]:
    """The outermost ones, but for those within a node of the type `passing_over`."""
    pending = [root]
    while pending:
        node = pending.pop()
        if node.is_error or node.is_missing:
            yield node
        elif node.has_error and node.type != passing_over:
            pending += node.children


def _candidates(code: Excerpt) -> Iterator[tuple[Excerpt, int]]:
    text = code.text
    closing = _closing(text)
    yield code, len(text)
    if closing:
        yield code.edit([(len(text), len(text), f"\n{closing}")]), len(text)
    # The cut may have fallen within a string or a name. The calls of that line are still seen, as broken ones.
    last_line = text.rstrip().rfind("\n") + 1
    for cut in dict.fromkeys(max(text.rfind(mark, last_line) + 1, last_line) for mark in "(;\n"):
        if 0 < cut < len(text.rstrip()) and (closing or text[cut - 1] != "("):
            yield code.edit([(cut, len(text), f"\n{_closing(text[:cut])}")]), cut
    if (repaired := undo_escapes(code)).text != text:
        yield repaired, len(repaired.text)


def _closing(text: str) -> str:
    """The brackets that would close those left open. Raises TooComplexError."""
    opened: list[str] = []
    for token in _TOKEN.finditer(text):
        if (mark := token.group()) in _CLOSING:
            opened.append(_CLOSING[mark])
            if len(opened) > MAX_NESTING:
                raise too_deep()
        elif mark in opened[-3:]:  # a bracket in a regular expression or in markup has no partner
            while opened.pop() != mark:
                pass
    return "".join(reversed(opened))


@cache
def _parser(grammar: Grammar) -> Parser:
    if grammar == "javascript":
        import tree_sitter_javascript

        return Parser(Language(tree_sitter_javascript.language()))
    import tree_sitter_typescript as typescript

    return Parser(Language(typescript.language_tsx() if grammar == "tsx" else typescript.language_typescript()))

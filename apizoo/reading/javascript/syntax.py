"""Parsing JavaScript and TypeScript, also where the code was cut off or damaged."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from math import isqrt
from typing import Literal, NamedTuple

from tree_sitter import Language, Node, Parser

from apizoo.reading.damage import undo_escapes
from apizoo.reading.excerpt import Excerpt
from apizoo.reading.limits import MAX_BROKEN_LINES, MAX_NESTING, TooComplexError, too_broken, too_deep

Grammar = Literal["javascript", "typescript", "tsx"]

_GRAMMARS: dict[str, tuple[Grammar, ...]] = {"ts": ("typescript", "tsx"), "tsx": ("tsx",)}
_GRAMMARS |= dict.fromkeys(("typescript", "mts", "cts", "deno"), _GRAMMARS["ts"])
_NOT_ASCII = re.compile(r"[^\x01-\x7f]")
_COMMENT_OR_STRING = r"""//[^\n]*+|/\*.*?(?:\*/|\Z)|'(?:[^'\\\n]|\\.)*+'?|"(?:[^"\\\n]|\\.)*+"?|`(?:[^`\\]|\\.)*+`?"""
_TOKEN = re.compile(rf"{_COMMENT_OR_STRING}|[][(){{}}\n]", re.DOTALL)
_AROUND_TYPES = re.compile(rf"{_COMMENT_OR_STRING}|=>|&&|\|\||[][(){{}}<>;=]", re.DOTALL)
_STARTS_ANEW = re.compile(r"(?!(?:else|catch|finally)\b)[A-Za-z_$]")
# The grammars would take `token = <YOUR TOKEN>;` for markup, which runs on over the statements after it.
_PLACEHOLDER = re.compile(r"(?<=[=:(,] )<[\w -]{1,60}+>(?=[;,)]| \})|(?<=\()<[\w -]{1,60}+>(?=[,)])")
# For some nonsense tree-sitter reads the rest of the text again at each token, and recovers from each error more
# slowly than from the last.
_CHUNK, _MOST_PASSES = 256, 50
_RECOVERIES = ("detect_error", "skip_token", "recover_")  # as its log names them
_MOST_EFFORT = 4_000_000  # the square of the recoveries of each parse, added up
_TYPED_CALL = re.compile(r"\w<[\w\[\]<, ]{1,60}+>++\(")  # JavaScript would take it for two comparisons
_CLOSING = {"(": ")", "[": "]", "{": "}"}


class Parsed(NamedTuple):
    root: Node  # its offsets are those of `code`
    code: Excerpt
    end: int  # what follows was added, to close what the code leaves open


def parse(code: Excerpt, label: str) -> list[Parsed]:
    """The whole, or where that has an error, each statement at the margin. Raises TooComplexError."""
    grammars = _GRAMMARS.get(label, ("tsx", "typescript") if _TYPED_CALL.search(code.text) else ("javascript", "tsx"))
    starts = _statement_starts(code.text)
    _refuse_deep_types(code.text)
    for whole in dict.fromkeys([code, undo_escapes(code)] if "\n" not in code.text else [code]):
        parses = (_parsed(whole, len(whole.text), grammar, 0)[0] for grammar in grammars)
        if parsed := next((each for each in parses if each and not each.root.has_error), None):
            return [parsed]
    pieces, broken, effort = [], 0, 0
    for start, end in pairwise([*starts, len(code.text)]):
        lines, piece, effort = _least_broken(code.cut(start, end), grammars, effort)
        pieces.append(piece)
        if (broken := broken + lines) > MAX_BROKEN_LINES:
            raise too_broken()
    return pieces


def _parsed(code: Excerpt, end: int, grammar: Grammar, most_recoveries: int) -> tuple[Parsed | None, int]:
    """None past its budget. With the number of times that the parser recovered from an error."""
    # One byte for each character, so that the tree's offsets are the text's.
    text = _NOT_ASCII.sub(lambda match: " " if match.group().isspace() else "x", code.text)
    source = _PLACEHOLDER.sub(lambda match: "\\".ljust(len(match.group()), "_"), text).encode()
    recoveries, reads = 0, _MOST_PASSES * (len(source) // _CHUNK + _MOST_PASSES)

    def read(offset: int, point: object) -> bytes:
        nonlocal reads
        reads -= 1
        return source[offset : offset + _CHUNK]

    def log(kind: object, message: str) -> None:
        nonlocal recoveries
        recoveries += message.startswith(_RECOVERIES)

    try:
        parser = Parser(_language(grammar), logger=log)
        root = parser.parse(read, progress_callback=lambda *_: reads < 0 or recoveries > most_recoveries).root_node
    except ValueError:
        return None, recoveries
    return Parsed(root, code, end), recoveries


def _least_broken(code: Excerpt, grammars: Sequence[Grammar], effort: int) -> tuple[int, Parsed, int]:
    """With the number of its lines that do not parse, and the effort so far."""
    tried = []
    for (candidate, end), grammar in ((each, grammar) for each in _candidates(code) for grammar in grammars):
        parsed, recoveries = _parsed(candidate, end, grammar, isqrt(max(0, _MOST_EFFORT - effort)))
        effort += recoveries**2
        if not parsed:
            raise TooComplexError("too much of it is ambiguous or does not parse")
        if not parsed.root.has_error:
            return int(end < len(code.text.rstrip())), parsed, effort
        spans = (candidate.text[each.start_byte : each.end_byte] for each in errors(parsed.root))
        tried.append((sum(each.count("\n") + 1 for each in spans), parsed))
    return *min(tried, key=lambda each: each[0]), effort


def _statement_starts(text: str) -> list[int]:
    """Of the lines at the margin that are within no bracket, and go on with no statement. Raises TooComplexError."""
    opened: list[str] = []
    starts = [0]
    for token in _TOKEN.finditer(text):
        _note_bracket(token.group(), opened)
        if token.group() == "\n" and not opened and _STARTS_ANEW.match(text, token.end()):
            before = text[max(0, token.start() - 20) : token.start()].rstrip()
            starts += [] if before.endswith(("=", "=>", ",", "+", "&&", "||", "?", ".")) else [token.end()]
    return starts


def _note_bracket(mark: str, opened: list[str]) -> None:
    if mark in _CLOSING:
        opened.append(_CLOSING[mark])
        if len(opened) > MAX_NESTING:
            raise too_deep()
    elif mark in opened[-3:]:  # a bracket in a regular expression or in markup has no partner
        while opened.pop() != mark:
            pass


def _refuse_deep_types(text: str) -> None:
    """Each `<` may open type arguments, and `a<b,` repeated takes tree-sitter gigabytes before it can be stopped."""
    outer: list[int] = []  # the depth at each bracket that is open
    depth = 0
    for mark in _AROUND_TYPES.findall(text):
        if mark in _CLOSING:
            outer.append(depth)
        elif mark in _CLOSING.values():
            depth = outer.pop() if outer else 0
        elif mark in (";", "=", "&&", "||"):
            depth = outer[-1] if outer else 0
        elif mark == ">":
            depth = max(depth - 1, outer[-1] if outer else 0)
        elif mark == "<" and (depth := depth + 1) > MAX_NESTING:
            raise too_deep()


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
        _note_bracket(token.group(), opened)
    return "".join(reversed(opened))


@cache
def _language(grammar: Grammar) -> Language:
    if grammar == "javascript":
        import tree_sitter_javascript

        return Language(tree_sitter_javascript.language())
    import tree_sitter_typescript as typescript

    return Language(typescript.language_tsx() if grammar == "tsx" else typescript.language_typescript())

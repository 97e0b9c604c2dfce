"""JavaScript code that cannot run, as its text alone shows."""

from collections.abc import Iterator

from tree_sitter import Node

from apizoo.reading.excerpt import Excerpt, Span
from apizoo.reading.javascript.syntax import parse

_JUMPS = ("return_statement", "throw_statement", "break_statement", "continue_statement")
_TRUTHS = {b"true": True, b"1": True, b"!0": True, b"false": False, b"0": False, b"null": False, b"!1": False}


def unreachable_javascript(code: Excerpt, label: str) -> Iterator[Span]:
    for parsed in parse(code, label):
        pending = [parsed.root]
        while pending:
            node = pending.pop()
            dead = [*filter(None, _dead_children(node))]
            yield from (parsed.code.span(each.start_byte, each.end_byte) for each in dead)
            pending += [child for child in node.named_children if child not in dead]


def _dead_children(node: Node) -> Iterator[Node | None]:
    field = node.child_by_field_name
    if node.type in ("program", "statement_block"):
        children = node.named_children
        following = next((children[index + 1 :] for index, each in enumerate(children) if _leaves(each)), [])
        yield from (each for each in following if each.type != "function_declaration")  # which is hoisted
    elif node.type in ("if_statement", "ternary_expression", "while_statement"):
        truth = _truth(field("condition"))
        if truth is not None:
            yield field("alternative") if truth else field("consequence") or field("body")
    elif node.type == "binary_expression" and (sign := field("operator")):
        is_decided = (_truth(field("left")), sign.type) in ((True, "||"), (False, "&&"))
        yield field("right") if is_decided else None


def _leaves(statement: Node) -> bool:
    return statement.type in _JUMPS or (statement.text or b"").startswith(b"process.exit(")


def _truth(test: Node | None) -> bool | None:
    return _TRUTHS.get((test.text or b"").strip(b"() ")) if test else None

"""Finding a call, written as `name(parameter=value)`, in Java or JavaScript."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import tree_sitter_java
import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

_GRAMMARS = {"java": tree_sitter_java.language, "javascript": tree_sitter_javascript.language}


class SourceCall(NamedTuple):
    name: str
    keywords: list[tuple[str, Node]]
    positional: list[Node]
    node: Node


@cache
def _parser(language: str) -> Parser:
    return Parser(Language(_GRAMMARS[language]()))


def text_of(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def descendants(node: Node) -> Iterator[Node]:
    """In the order written, itself first."""
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(node.children)


def parse(text: str, language: str) -> Node | None:
    """None for text with an error. A missing token, such as the last semicolon, is none."""
    root = _parser(language).parse(text.encode(errors="replace")).root_node
    return None if root.has_error and any(each.is_error for each in descendants(root)) else root


def operands(node: Node | None) -> list[Node]:
    return [each for each in node.named_children if "comment" not in each.type] if node else []


def first_call(text: str, language: str) -> SourceCall | None:
    if (root := parse(text, language)) is None:
        return None
    if language == "java":
        calls = (each for each in descendants(root) if each.type == "method_invocation")
    else:
        statements = (each for each in root.children if each.type == "expression_statement")
        calls = (each for statement in statements for each in statement.children if each.type == "call_expression")
    if (call := next(calls, None)) is None:
        return None
    links = (call.child_by_field_name(field) for field in ("object", "name", "function"))
    given = operands(call.child_by_field_name("arguments"))
    named = [each for each in given if each.type == "assignment_expression"]
    keywords = [(text_of(each.children[0]), each.children[-1]) for each in named]
    positional = [each for each in given if each.type != "assignment_expression"]
    return SourceCall(".".join(map(text_of, filter(None, links))), keywords, positional, call)

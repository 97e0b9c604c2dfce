"""The value that a Java or JavaScript expression stands for. What is no literal stays text."""

import ast
from contextlib import suppress
from typing import Any

from tree_sitter import Node

from apizoo.kinds.tools import type_name
from apizoo.reading.expressions import Name
from apizoo.reading.python.syntax import parse as parse_python
from bench.judge.source_text.syntax import descendants, operands, parse, text_of

_STRINGS = ("string_literal", "character_literal", "string", "template_string")
_VARIABLES = ("identifier", "field_access", "member_expression")
_WORDS = {"true": True, "false": False, "null": None, "True": True, "False": False, "None": None}
_LISTS = ("Arrays.asList", "List.of", "Set.of", "Collections.singletonList", "Collections.emptyList")
_WRAPPERS = ("array_creation_expression", "parenthesized_expression", "cast_expression")


def argument_text(node: Node) -> str:
    """A string's content, since that is how source text is passed; of anything else, its source."""
    text = text_of(node)
    if node.type not in _STRINGS:
        return text
    match parse_python(text):  # the usual escapes are Python's too
        case [ast.Expr(ast.Constant(str(content)))]:
            return content
    return text[1:-1]


def typed_value(text: str, declared: object, language: str) -> Any:
    """What `text` gives to a parameter of the `declared` type."""
    is_text = type_name(declared) in ("string", "any", "")
    # JSON's brackets are no Java, and their meaning is plain all the same.
    for grammar in dict.fromkeys([language, "javascript"]):
        root = parse(f"{'Object' if grammar == 'java' else 'let'} value = {text};", grammar)
        if root and len(root.named_children) == 1 and len(declarators := _declarators(root)) == 1:
            node = declarators[0].children[-1]
            if not is_text and node.type in _VARIABLES and text not in _WORDS:
                return Name(text, "variable")  # which passes for a value of any type
            return text if is_text and node.type not in _STRINGS else _value(node)
    return text


def _declarators(root: Node) -> list[Node]:
    return [each for each in root.named_children[0].children if each.type == "variable_declarator"]


def _value(node: Node) -> Any:
    text, inside = text_of(node), operands(node)
    if node.type in _STRINGS:
        return argument_text(node)
    if node.type in ("array", "array_initializer"):
        return [*map(_value, inside)]
    if node.type in _WRAPPERS and inside:
        return _value(inside[-1])
    if node.type == "object":
        return {str(_value((operands(each) or [each])[0])): _value((operands(each) or [each])[-1]) for each in inside}
    if node.type in ("method_invocation", "object_creation_expression", "new_expression"):
        return _collection(node)
    if text.lstrip("-")[:1].isdigit():
        with suppress(ValueError):
            return int(text.rstrip("lLn"))
        with suppress(ValueError):
            return float(text.rstrip("fFdD"))
    return _WORDS.get(text, text)


def _collection(node: Node) -> Any:
    text = text_of(node)
    maker = text.partition("(")[0].partition("<")[0].strip().replace("java.util.", "")
    arguments = _arguments(node)
    if maker in (*_LISTS, "new Array"):
        return arguments
    if maker == "Map.of":
        return dict(zip(map(str, arguments[::2]), arguments[1::2], strict=False))
    if not (maker.startswith("new ") and maker.endswith(("List", "Map", "Set"))):
        return text
    if arguments and isinstance(arguments[0], list | dict):
        return arguments[0]
    # `new HashMap<>() {{ put("a", 1); }}`
    block = next((each for each in descendants(node) if each.type == "block"), None)
    added = [_arguments(call) for statement in operands(block) for call in operands(statement)]
    if maker.endswith("Map"):
        return {str(each[0]): each[1] for each in added if len(each) == 2}
    return [each[0] for each in added if each]


def _arguments(call: Node) -> list[Any]:
    return [*map(_value, operands(call.child_by_field_name("arguments")))]

"""Java's and JavaScript's arguments, as BFCL reads them: by patterns, with text for whatever fits none."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import regex
from tree_sitter import Node

from bench.judge.rules.bfcl.python_calls import Call
from bench.judge.source_text.syntax import first_call, text_of

_SECONDS = 0.2  # for one pattern
_WHOLE, _DECIMAL, _SCIENTIFIC = r"-?\d+", r"-?\d+(?:\.\d+)?", r"-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?"
_SCALARS: dict[str, dict[str, tuple[str, Callable[[str], Any]]]] = {
    "java": {
        **dict.fromkeys(("byte", "short", "integer"), (f"({_WHOLE})", int)),
        "long": (f"({_WHOLE})[lL]", int),
        "float": (f"({_SCIENTIFIC})[fF]", float),
        "double": (f"({_SCIENTIFIC})", float),
        "boolean": ("(true|false)", "true".__eq__),
    },
    "javascript": {
        "integer": (f"({_WHOLE})", int),
        "Bigint": (f"({_WHOLE})n", int),
        "float": (f"({_DECIMAL})", float),
        "Boolean": ("(true|false)", "true".__eq__),
        "String": (r"""(?s)(?|"(.*)"|'(.*)')""", str),
    },
}
_KEPT_AS_WRITTEN = ("string_literal", "character_literal", "class_literal", "method_invocation")


def source_calls(text: str, language: str) -> list[Call] | None:
    """Only the first call is read. Of its positional arguments, only a bare name is noticed, as an unknown one."""
    call = first_call(text, language)
    if call is None or len(dict(call.keywords)) < len(call.keywords):
        return None
    arguments: dict[str | None, str] = {name: _passed(node, language) for name, node in call.keywords}
    noticed = ("identifier", "class_literal" if language == "java" else "true")
    if any(each.type in noticed for each in call.positional):
        arguments[None] = ""
    return [(call.name, arguments)]


def _passed(node: Node, language: str) -> str:
    if language == "javascript":
        return str(converted(text_of(node), "String", None, language))
    return text_of(node)[1:-1] if node.type in _KEPT_AS_WRITTEN[:2] else _respelled(node)


def _respelled(node: Node | None) -> str:
    """Java without its spaces, and without an anonymous class's body."""
    if node is None:
        raise ValueError("an array has no items")
    if node.type in _KEPT_AS_WRITTEN or not node.children:
        return text_of(node)
    field = node.child_by_field_name
    if node.type == "array_creation_expression":
        return f"new {_respelled(field('type'))}[]{_respelled(field('value'))}"
    if node.type == "object_creation_expression" and (arguments := field("arguments")):
        return f"new {_respelled(field('type'))}({', '.join(map(_respelled, arguments.named_children))})"
    return "".join(map(_respelled, node.children))


def converted(text: str, declared: str | None, of_items: str | None, language: str) -> Any:
    with suppress(TimeoutError, ValueError):
        if declared in _SCALARS[language]:
            pattern, kind = _SCALARS[language][declared]
            return kind(found[1]) if (found := regex.fullmatch(pattern, text, timeout=_SECONDS)) else text
        if declared in _COLLECTIONS:
            return _COLLECTIONS[declared](text, of_items)
    return text


def _search(pattern: str, text: str) -> str | None:
    return found[1] if (found := regex.search(pattern, text, timeout=_SECONDS)) else None


def _all(pattern: str, text: str) -> list[Any]:
    return regex.findall(pattern, text, timeout=_SECONDS)


def _pieces(text: str) -> list[str]:
    return [each.strip() for each in text.split(",")]


def _undeclared(text: str, language: str) -> Any:
    """A value whose type only its spelling tells."""
    text = text.strip()
    if language == "java" and text.startswith('"') and text.endswith('"'):
        return text[1:-1]
    for declared in ("boolean", "long", "float") if language == "java" else ("Boolean", "String"):
        if (value := converted(text, declared, None, language)) != text:
            return value
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return text


def _java_array(text: str, of_items: str | None) -> Any:
    inside = _search(r"new\s+\w+\[\]\s*\{(.*?)\}", text)
    return text if inside is None else [converted(each, of_items, None, "java") for each in _pieces(inside) if each]


def _java_list(text: str, of_items: str | None) -> Any:
    start = r"new\s+ArrayList<\w*>\("
    if inside := _search(start + r"Arrays\.asList\((.+?)\)\)", text):
        items = _pieces(inside)
    elif inside := _search(start + r"\)\s*\{\{\s*(?s:(.+?))\s*\}\}", text):
        items = [each.strip() for each in _all(r"add\((.+?)\)", inside)]
    else:
        return [] if _search(start + r"(\))", text) else text
    return [each[1:-1] if of_items in ("char", "String") else converted(each, of_items, None, "java") for each in items]


def _java_map(text: str, _: str | None) -> Any:
    inside = _search(r"(?s)new\s+HashMap<.*?>\s*\(\)\s*\{\s*\{?\s*(.*?)\s*\}?\s*\}", text)
    if inside is None:
        return {} if _search(r"new\s+HashMap<.*?>\s*(\(\))", text) else text
    return {key: _undeclared(value, "java") for key, value in _all(r'put\("(.*?)",\s*(.*?)\)', inside)}


def _javascript_array(text: str, of_items: str | None) -> Any:
    text, rows = text.strip(), r"\s*\[.*?\]\s*(?:,\s*\[.*?\]\s*)*"
    if table := _search(rf"^(\[{rows}\]|new\s+Array\({rows}\))", text):
        first, *others = (each.strip() for each in _all(r"\[(.*?)\]", table))
        return [
            [_undeclared(each, "javascript") for each in _pieces(row)] for row in [first.removeprefix("["), *others]
        ]
    inside = _search(r"^(?|\[(.*?)\]|new\s+Array\((.*?)\))", text)
    if inside is None:
        return text
    items = _pieces(inside) if inside.strip() else []
    return [
        converted(each, of_items, None, "javascript") if of_items else _undeclared(each, "javascript") for each in items
    ]


def _javascript_object(text: str, _: str | None) -> Any:
    inside = _search(r"^\{(.*?)\}", text := text.strip())
    if inside is None:
        return text
    pairs = _all(r"([^:]+):\s*(.*?)(?:,\s*(?=[^,]+:)|$)", inside)
    return {key.strip().strip("'\""): _javascript_field(value.strip()) for key, value in pairs}


def _javascript_field(text: str) -> Any:
    if text.startswith("[") and text.endswith("]"):
        return _javascript_array(text, None)
    return _undeclared(text.strip("'\""), "javascript")


_COLLECTIONS: dict[str | None, Callable[[str, str | None], Any]] = {
    "Array": _java_array,
    "ArrayList": _java_list,
    "HashMap": _java_map,
    "array": _javascript_array,
    "dict": _javascript_object,
}

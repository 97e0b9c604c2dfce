"""Calls and signatures as documentation writes them, which is often not as Python does."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from apizoo.model import Parameter, ParameterKind, Shape
from apizoo.reading.python.program import read_value
from apizoo.reading.tokens import STRING, closing_bracket
from apizoo.reading.values import is_known

_LEAD = re.compile(r"(?:(?:const|let|var)\s+)?(?:\w+\s*=\s*)?(?:(?:await|new|async|def|function)\s+)*")
_LINK = re.compile(r"[^\W\d][\w.$-]*")
_SEPARATOR = re.compile(rf"{STRING}|[][(){{}}<>,]")
_ARGUMENT = re.compile(
    r"""(?P<stars>\*{0,2})['"{<\[]?\s*(?P<name>[^\W\d][\w.-]*|[@$][\w.]+)(?P<optional>\?)?['"}>\]]?\s*(?P<rest>.*)""",
    re.DOTALL,
)
_TYPE_NAMES = {
    **dict.fromkeys(("str", "string", "text"), "string"),
    **dict.fromkeys(("int", "integer", "int32", "int64", "long"), "integer"),
    **dict.fromkeys(("float", "number", "double", "decimal"), "number"),
    **dict.fromkeys(("bool", "boolean"), "boolean"),
    **dict.fromkeys(("list", "array"), "array"),
    **dict.fromkeys(("dict", "object"), "object"),
}


@dataclass(frozen=True)
class Link:
    """One name in a chain, with the parameters that its brackets show; None if it is not called."""

    name: str
    parameters: tuple[Parameter, ...] | None


def read_chain(text: str) -> list[Link] | None:
    """`service.apps().get(appId: str).execute()` has three links. None if the text is no such chain."""
    text = text.strip().rstrip(";. ")
    position = _LEAD.match(text).end()  # type: ignore[union-attr]
    links: list[Link] = []
    while name := _LINK.match(text, position):
        position = name.end()
        if name.group().endswith("."):
            return None
        if not text.startswith("(", position):
            return [*links, Link(name.group(), None)] if position == len(text) else None
        end = closing_bracket(text, position, len(text)) or len(text)
        links.append(Link(name.group(), read_parameters(text[position + 1 : end].removesuffix(")"))))
        if not text.startswith(".", end):
            break
        position = end + 1
    return links or None


def in_python(literal: str) -> str:
    """JSON's `true`, `false` and `null`, in any letter case, as Python spells them."""
    return {"true": "True", "false": "False", "null": "None"}.get(literal.lower(), literal)


def shape_of(type_name: str) -> Shape | None:
    name = _TYPE_NAMES.get(type_name.strip().lower().partition("[")[0])
    return Shape(types=(name,)) if name else None


def read_parameters(text: str) -> tuple[Parameter, ...]:
    """`a, b: int, c=1, **rest`, or a JavaScript-like object that holds them."""
    parameters: dict[str, Parameter] = {}
    kind: ParameterKind = "positional"
    for piece in _arguments(text):
        match = _ARGUMENT.fullmatch(piece)
        if piece == "*":
            kind = "keyword_only"
        elif match and not (piece[0] in "'\"" and not match["rest"]):
            parameter = _parameter(match, kind, bracketed=piece[0] == "[")
            parameters.setdefault(parameter.name, parameter)
            kind = "keyword_only" if parameter.kind == "var_positional" else kind
        elif piece not in ("/", "...", "self"):
            name = f"argument_{len(parameters) + 1}"
            parameters[name] = Parameter(name)
    return tuple(parameters.values())


def _arguments(text: str) -> Iterator[str]:
    for piece in _split(text):
        if re.match(r"""\{\s*['"]?\w+['"]?\s*[=:,]""", piece):
            yield from _arguments(piece[1:].removesuffix("}"))
        else:
            yield piece


def _split(text: str) -> list[str]:
    pieces, start, depth = [], 0, 0
    for token in _SEPARATOR.finditer(text):
        mark = token.group()
        depth = max(0, depth + (mark in "([{<") - (mark in ")]}>"))
        if mark == "," and depth == 0:
            pieces.append(text[start : token.start()])
            start = token.end()
    return [piece.strip() for piece in [*pieces, text[start:]] if piece.strip()]


def _parameter(match: re.Match[str], kind: ParameterKind, *, bracketed: bool) -> Parameter:
    if match["stars"]:
        return Parameter(match["name"], "var_positional" if match["stars"] == "*" else "var_keyword")
    remark, equals, written = match["rest"].partition("=")
    written = in_python(written.strip())
    is_optional = bool(equals or bracketed or match["optional"] or "optional" in remark.lower())
    return Parameter(
        match["name"],
        kind,
        required=not is_optional,
        default=written if equals and is_known(read_value(written)) else None,
        shape=shape_of(remark.strip(":() ").partition(",")[0]),
    )

"""A Python callable's parameters and summary."""

import ast
import inspect
import sys
import types
import typing
from functools import cache
from typing import Any

from apizoo.model import Parameter, ParameterKind, Shape
from apizoo.reading.python.program import read_value
from apizoo.reading.python.syntax import parse
from apizoo.reading.values import is_known

_KINDS: tuple[ParameterKind, ...] = ("positional_only", "positional", "var_positional", "keyword_only", "var_keyword")
_ANYTHING = (Parameter("args", "var_positional"), Parameter("kwargs", "var_keyword"))
_MAX_ALIAS_DEPTH = 8


def summary(member: Any) -> str:
    """The docstring's first paragraph of prose. Compiled functions start theirs with a signature."""
    name = getattr(member, "__name__", "")
    for paragraph in (inspect.getdoc(member) or "").split("\n\n")[:3]:
        if not paragraph.partition("(")[0].endswith(str(name)) or "(" not in paragraph:
            return " ".join(paragraph.split())[:400]
    return ""


class SignatureReader:
    def __init__(self, package: str) -> None:
        self._package = package
        self._alias = cache(self._find_alias)

    def parameters(self, member: Any, *, takes_self: bool = False) -> tuple[Parameter, ...]:
        """A callable with no signature to read takes anything."""
        try:
            declared = list(inspect.signature(member).parameters.values())
        except (ValueError, TypeError):
            return _ANYTHING
        if takes_self and declared and declared[0].kind <= inspect.Parameter.POSITIONAL_OR_KEYWORD:
            declared = declared[1:]
        module = str(getattr(member, "__module__", ""))
        return tuple(self._parameter(each, module) for each in declared)

    def _parameter(self, declared: inspect.Parameter, module: str) -> Parameter:
        kind = _KINDS[declared.kind]
        if kind.startswith("var"):
            return Parameter(declared.name, kind)
        choices = self._choices(declared.annotation, module, 0)
        is_plain = type(declared.default) in (str, bytes, int, float, bool, tuple, list, dict, type(None))
        default = repr(declared.default) if is_plain else ""
        return Parameter(
            declared.name,
            kind,
            required=declared.default is declared.empty,
            default=default if default and is_known(read_value(default)) else None,
            shape=Shape(choices=tuple(choices)) if choices and any(isinstance(c, str) for c in choices) else None,
        )

    def _choices(self, annotation: Any, module: str, depth: int) -> list[Any] | None:
        """The values of an annotation made of `Literal`s, `bool` and `None` alone. Text is parsed, never run."""
        if depth > _MAX_ALIAS_DEPTH:
            return None
        if isinstance(annotation, typing.ForwardRef):
            annotation = annotation.__forward_arg__
        if isinstance(annotation, str):
            body = parse(annotation)
            return (
                self._written_choices(body[0].value, module, depth) if body and isinstance(body[0], ast.Expr) else None
            )
        if annotation is None or annotation is type(None) or annotation is bool:
            return [True, False] if annotation is bool else [None]
        origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
        if origin is typing.Literal:
            return [each for each in arguments if type(each) in (str, int, bool, type(None))]
        if origin in (typing.Union, types.UnionType):
            return _union([self._choices(each, module, depth + 1) for each in arguments])
        if type(annotation).__name__ == "TypeAliasType":
            return self._choices(getattr(annotation, "__value__", object), module, depth + 1)
        return None

    def _written_choices(self, node: ast.expr, module: str, depth: int) -> list[Any] | None:
        if isinstance(node, ast.BinOp):
            return _union([self._written_choices(side, module, depth) for side in (node.left, node.right)])
        if isinstance(node, ast.Constant):
            return self._choices(node.value, module, depth + 1)
        if isinstance(node, ast.Name | ast.Attribute):
            name = ast.unparse(node).rpartition(".")[2]
            return self._choices(bool if name == "bool" else self._alias(module, name), module, depth + 1)
        if not isinstance(node, ast.Subscript):
            return None
        form = ast.unparse(node.value).rpartition(".")[2]
        items = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        if form == "Literal":
            values = [read_value(ast.unparse(item)) for item in items]
            return values if all(isinstance(value, str | int | None) for value in values) else None
        if form in ("Union", "Optional"):
            parts = [self._written_choices(item, module, depth) for item in items]
            return _union([*parts, *([[None]] if form == "Optional" else [])])
        return None

    def _find_alias(self, module: str, name: str) -> Any:
        """Aliases are often imported only for type checkers, so the package's other modules are searched too."""
        own = vars(sys.modules[module]) if module in sys.modules else {}
        if name in own:
            return own[name]
        loaded = (each for key, each in list(sys.modules.items()) if key.partition(".")[0] == self._package and each)
        found = {id(value): value for each in loaded if (value := vars(each).get(name)) is not None}
        return next(iter(found.values())) if len(found) == 1 else object


def _union(parts: list[list[Any] | None]) -> list[Any] | None:
    return None if None in parts else [choice for part in parts for choice in part or ()]

"""SymPy: whatever makes an expression also simplifies it, and so may give one of any class."""

from __future__ import annotations

from collections.abc import Callable

from ..objects import class_of, load, named_class
from ..types import ANYTHING, UNKNOWN, ArgumentTypes, Type, Types, instance, union
from .library import Library, callee_name

_EXPRESSION = instance("sympy:Basic")
_REWRITE = frozenset(
    "subs diff integrate simplify expand factor doit evalf n N series limit trigsimp cancel apart together collect "
    "rewrite removeO sqrt nsimplify add sub mul truediv pow neg radd rsub rmul rtruediv rpow".split()
)


def _is_expression(value: Type) -> bool:
    return value.kind != "object" and issubclass(class_of(value) or object, load("sympy:Basic"))


class SymPy(Library):
    packages = ("sympy",)

    def result(self, callee: Type, arguments: ArgumentTypes, general: Callable[[], Types]) -> Types:
        name, cls = callee_name(callee), named_class(callee)
        if name == "symbols":
            return _symbols(arguments)
        if cls and issubclass(cls, load("sympy:Basic")):
            if name in ("Function", "WildFunction"):  # they make classes
                return ANYTHING
            return union([instance(callee.path), () if name in ("Symbol", "Dummy") else _EXPRESSION])
        if cls and issubclass(cls, load("sympy:MatrixBase")):
            return instance(callee.path)
        operands = union([(callee.receiver,) if callee.kind == "method" else (), *arguments.positional[:1]])
        is_of_scalars = all(_is_expression(each) or each.package == "builtins" for each in operands)
        if name.strip("_") in _REWRITE and is_of_scalars and any(map(_is_expression, operands)):
            is_number = all(
                each.package == "builtins" or issubclass(class_of(each) or object, load("sympy:Expr"))
                for each in operands
            )
            return instance("sympy:Expr") + (() if is_number else _EXPRESSION)
        found = general()
        return union([found, _EXPRESSION if any(map(_is_expression, found)) else ()])


def _symbols(arguments: ArgumentTypes) -> Types:
    names, *others = arguments.get(0, "names") or (UNKNOWN,)
    if others or names.kind != "literal" or arguments.get(None, "cls") or arguments.get(None, "seq"):
        return ANYTHING
    symbol = instance("sympy:Symbol")
    return symbol if str(names.value).isidentifier() else instance("builtins:tuple", symbol)

"""Folding constants, within bounds: `'a' * 10**10` stays unknown."""

import ast
import operator
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from apizoo.reading.expressions import HOLE, OPAQUE, Call, Expression, Name, Partial, Value

MAX_FOLDED_TEXT = 10_000
FLAG_SEPARATOR = " | "  # `re.M | re.I` is folded to one name, with its flags sorted

_ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
}
_FORMAT_FIELD = re.compile(r"\{(\w*)\}")
_PERCENT_FIELD = re.compile(r"%[sd]")


def fold_operator(op: ast.operator, left: Value, right: Value) -> Value:
    if type(op) in _ARITHMETIC and _is_small_number(left) and _is_small_number(right):
        return _calculated(op, left, right)
    if isinstance(op, ast.BitOr) and isinstance(left, Expression) and isinstance(right, Expression):
        flags = sorted({*left.path.split(FLAG_SEPARATOR), *right.path.split(FLAG_SEPARATOR)})
        return (
            OPAQUE if left.chained or right.chained or len(flags) > 20 else Name(FLAG_SEPARATOR.join(flags), "variable")
        )
    if isinstance(op, ast.Add) and (isinstance(left, str | Partial) or isinstance(right, str | Partial)):
        return join_text([left, right])
    if isinstance(op, ast.Mod) and isinstance(left, str):
        return _fill(_PERCENT_FIELD.split(left), right if isinstance(right, list) else [right])
    return OPAQUE


def _calculated(op: ast.operator, left: Any, right: Any) -> Value:
    with suppress(ArithmeticError):
        if not isinstance(op, ast.Pow) or (abs(right) <= 64 and (left >= 0 or isinstance(right, int))):
            return _ARITHMETIC[type(op)](left, right)
    return OPAQUE


def fold_format(template: str, call: Call) -> Value:
    """`'…{}…'.format(…)`."""
    pieces, in_turn = _FORMAT_FIELD.split(template), iter(call.args)
    named = {str(index): value for index, value in enumerate(call.args)} | call.keywords
    return _fill(pieces[::2], [named.get(name, OPAQUE) if name else next(in_turn, OPAQUE) for name in pieces[1::2]])


def join_text(parts: Sequence[Value]) -> Value:
    texts = [_as_text(part) for part in parts]
    if sum(map(len, texts)) > MAX_FOLDED_TEXT:
        return OPAQUE
    text = "".join(texts)
    return Partial(text) if HOLE in text else text


def _fill(texts: list[str], values: list[Value]) -> Value:
    if len(values) != len(texts) - 1:
        return OPAQUE
    return join_text([*(part for pair in zip(texts, values, strict=False) for part in pair), texts[-1]])


def _as_text(value: Value) -> str:
    if isinstance(value, Call) and value.name == "str" and len(value.args) == 1:
        value = value.args[0]
    if isinstance(value, Partial):
        return value.text
    return str(value) if isinstance(value, str) or _is_small_number(value) else HOLE


def _is_small_number(value: Value) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e18

"""A list of calls in Python's syntax, as BFCL's decoder reads it."""

import ast
import operator
from collections.abc import Callable
from typing import Any

Call = tuple[str, dict[Any, Any]]

_LARGEST = 10_000  # the bits of a number, and the items of a sequence, that arithmetic may make
_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.BitXor: operator.xor,
    ast.BitOr: operator.or_,
    ast.BitAnd: operator.and_,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}


def python_calls(text: str) -> list[Call] | None:
    """None unless all of `text` is a call, or a list of nothing but calls."""
    try:
        body = ast.parse(text, "<answer>", mode="eval").body
        listed = body.elts if isinstance(body, ast.List | ast.Tuple | ast.Set) else [body]
        calls = [each for each in listed if isinstance(each, ast.Call)]
        return [*map(_call, calls)] if len(calls) == len(listed) else None
    except (SyntaxError, ValueError, TypeError, ArithmeticError, RecursionError, MemoryError):
        return None


def _call(node: ast.Call) -> Call:
    """Positional arguments are dropped."""
    names, link = [], node.func
    while isinstance(link, ast.Attribute):
        names.append(link.attr)
        link = link.value
    names += [link.id] if isinstance(link, ast.Name) else []
    return ".".join(reversed(names)), {each.arg: _argument(each.value) for each in node.keywords}


def _argument(node: ast.expr | None) -> Any:
    match node:
        case ast.Constant(value):
            return "..." if value is Ellipsis else value
        case ast.UnaryOp(operand=ast.Constant(int() | float() | complex() as number)):
            return -number  # whatever the operator
        case ast.List(items):
            return [*map(_argument, items)]
        case ast.Tuple(items):
            return tuple(map(_argument, items))
        case ast.Dict(keys, values):
            return dict(zip(map(_argument, keys), map(_argument, values), strict=True))
        case ast.BinOp():
            return _computed(node)
        case ast.Call(keywords=[_, *_]):
            return dict([_call(node)])
        case ast.Name() | ast.Call() | ast.Subscript():
            return ast.unparse(node)
    raise ValueError("BFCL reads no such expression")


def _computed(node: ast.expr) -> Any:
    """Arithmetic on literals, where BFCL evaluates any code."""
    match node:
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_computed(operand))
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            first, second = _computed(left), _computed(right)
            if _is_too_large(op, first, second):
                raise ValueError("the result may be huge")
            return _OPERATORS[type(op)](first, second)
    return ast.literal_eval(node)


def _is_too_large(op: ast.operator, first: Any, second: Any) -> bool:
    if isinstance(first, int) and isinstance(second, int):
        return first.bit_length() * (second if isinstance(op, ast.Pow) else 1) > _LARGEST
    sequences = [each for each in (first, second) if isinstance(each, str | bytes | list | tuple)]
    if not sequences or isinstance(op, ast.Add):
        return False
    times = second if first is sequences[0] else first
    return not (isinstance(op, ast.Mult) and isinstance(times, int)) or len(repr(sequences[0])) * times > _LARGEST

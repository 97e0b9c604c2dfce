"""Python's operators as the special methods that they call."""

import ast

from apizoo.reading.expressions import Opaque, Value
from apizoo.reading.flow import derived

SPECIAL_METHODS: dict[type[ast.AST], str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.MatMult: "matmul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
    ast.BitOr: "or",
    ast.BitXor: "xor",
    ast.BitAnd: "and",
    ast.Invert: "invert",
    ast.UAdd: "pos",
    ast.USub: "neg",
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
}


def operation(op: ast.AST, left: Value, right: Value) -> Opaque:
    return derived("operator", left, right, detail=SPECIAL_METHODS[type(op)])

"""Python code that cannot run, as its text alone shows."""

import ast
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from apizoo.reading.excerpt import Span
from apizoo.reading.python.syntax import Piece

_EXITS = ("exit", "quit", "sys.exit", "os._exit", "os.abort")
_COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Is: operator.eq,
    ast.IsNot: operator.ne,
}


def unreachable_python(nodes: Sequence[ast.AST]) -> Iterator[Span]:
    """A function that is never called is reachable, since its reader may call it. So is a branch on a variable."""
    pending: list[tuple[ast.AST, Piece, bool]] = [(node, node, False) for node in nodes if isinstance(node, Piece)]
    while pending:
        node, piece, is_dead = pending.pop()
        if isinstance(node, Piece):
            piece = node
        elif is_dead and isinstance(node, ast.expr | ast.alias):
            yield piece.source.span(piece.start(node), piece.end(node))
            continue
        dead = {*_dead_children(node)}
        pending += [(child, piece, is_dead or child in dead) for child in ast.iter_child_nodes(node)]


def _dead_children(node: ast.AST) -> Iterator[ast.AST]:
    for block in (getattr(node, name, None) for name in ("body", "orelse", "finalbody")):
        if isinstance(block, list):
            yield from next((block[index + 1 :] for index, each in enumerate(block) if _leaves(each)), ())
    match node:
        case ast.If() | ast.While() if _truth(node.test) is False:
            yield from node.body
        case ast.If() if _truth(node.test):
            yield from node.orelse
        case ast.For() if _truth(node.iter) is False:
            yield from node.body
        case ast.IfExp() if (truth := _truth(node.test)) is not None:
            yield node.orelse if truth else node.body
        case ast.BoolOp(op=op, values=values):
            deciding = (index for index, each in enumerate(values) if _truth(each) is isinstance(op, ast.Or))
            yield from values[next(deciding, len(values)) + 1 :]
        case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
            if any(_truth(each) is False for loop in node.generators for each in (loop.iter, *loop.ifs)):
                yield node.elt


def _leaves(statement: ast.AST) -> bool:
    """Whether what follows it in its block is never run."""
    match statement:
        case ast.Return() | ast.Raise() | ast.Break() | ast.Continue():
            return True
        case ast.Expr(value=ast.Call(func=ast.Name() | ast.Attribute(value=ast.Name()) as callee)):
            return ast.unparse(callee) in _EXITS
        case ast.Assert(test=test):
            return _truth(test) is False
        case ast.If(test=test, body=body):
            return bool(_truth(test)) and any(map(_leaves, body))
    return False


def _truth(test: ast.expr) -> bool | None:
    """None where only running it would tell."""
    match test:
        case ast.Constant(value=value) if value is not ...:
            return bool(value)
        case ast.List(elts=[]) | ast.Tuple(elts=[]) | ast.Dict(keys=[]):
            return False
        case ast.Call(func=ast.Name(id="range"), args=[ast.Constant(value=0)]):
            return False
        case ast.Name(id="TYPE_CHECKING") | ast.Attribute(attr="TYPE_CHECKING"):
            return False
        case ast.UnaryOp(op=ast.Not(), operand=operand) if (truth := _truth(operand)) is not None:
            return not truth
        case ast.BoolOp(op=op, values=values) if isinstance(op, ast.Or) in map(_truth, values):
            return isinstance(op, ast.Or)
        case ast.Compare(left=ast.Name(id="__name__"), ops=[ast.Eq()], comparators=[ast.Constant(value=name)]):
            return None if name == "__main__" else False
        case ast.Compare(left=ast.Constant(value=left), ops=[op], comparators=[ast.Constant(value=right)]):
            is_comparable = type(op) in _COMPARISONS and type(left) is type(right) and isinstance(left, int | str)
            return _COMPARISONS[type(op)](left, right) if is_comparable else None
    return None

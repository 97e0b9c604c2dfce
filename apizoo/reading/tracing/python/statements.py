"""Lowering Python's statements, functions and classes."""

import ast
from collections.abc import Iterable, Sequence

from apizoo.reading.python.definitions import FunctionNode, decorators, parameters
from apizoo.reading.python.syntax import Piece
from apizoo.reading.tracing import tree
from apizoo.reading.tracing.objects import ABSENT, Unknown
from apizoo.reading.tracing.python.expressions import ANYTHING, RESULT, ExpressionLowering
from apizoo.reading.tracing.tree import Assign, Block, Constant, Node, Operation, Variable, attribute


class Lowering(ExpressionLowering):
    def _on_assign(self, node: ast.Assign) -> Node:
        first = Assign(RESULT, self.lower(node.value))
        if len(node.targets) == 1:
            return self._assign(node.targets[0], first.value)
        return Block([first, *(self._assign(target, RESULT) for target in node.targets)])

    def _on_augassign(self, node: ast.AugAssign) -> Node:
        return self._assign(node.target, self._on_binop(ast.BinOp(node.target, node.op, node.value)))

    def _on_delete(self, node: ast.Delete) -> Node:
        return Block([self._assign(target, Constant(ABSENT)) for target in node.targets])

    def _on_global(self, node: ast.Global | ast.Nonlocal) -> Node:
        self._outer_names.update(node.names)
        return tree.NOTHING

    _on_nonlocal = _on_global

    def _on_import(self, node: ast.Import) -> Node:
        paths = ((each.asname, each.name if each.asname else each.name.partition(".")[0]) for each in node.names)
        return Block([_imported(alias or path, path) for alias, path in paths])

    def _on_importfrom(self, node: ast.ImportFrom) -> Node:
        module = "." * node.level + (node.module or "")
        return Block([_imported(each.asname or each.name, f"{module}.{each.name}") for each in node.names])

    def _on_if(self, node: ast.If) -> Node:
        return tree.If([(self.lower(node.test), self._block(node.body))], self._block(node.orelse))

    def _on_match(self, node: ast.Match) -> Node:
        arms = [(_matches(case), Block([*_captured(case.pattern), self._block(case.body)])) for case in node.cases]
        return Block([Assign(RESULT, self.lower(node.subject)), tree.If(arms, tree.NOTHING)])

    def _on_for(self, node: ast.For | ast.AsyncFor) -> Node:
        loop = tree.Loop(self._block(node.body), self._target(node.target), self.lower(node.iter))
        return Block([loop, tree.If([(ANYTHING, self._block(node.orelse))], tree.NOTHING)])

    _on_asyncfor = _on_for

    def _on_while(self, node: ast.While) -> Node:
        loop = tree.Loop(self._block([node.test, *node.body]))
        return Block([loop, tree.If([(ANYTHING, self._block(node.orelse))], tree.NOTHING)])

    def _on_try(self, node: ast.Try | ast.TryStar) -> Node:
        handlers = [
            Block([Assign(Variable(each.name or ""), ANYTHING), self._block(each.body)]) for each in node.handlers
        ]
        return tree.Try(self._block([*node.body, *node.orelse]), handlers, self._block(node.finalbody))

    _on_trystar = _on_try

    def _on_with(self, node: ast.With | ast.AsyncWith) -> Node:
        entered = [(each.optional_vars, Operation("enter", [self.lower(each.context_expr)])) for each in node.items]
        return Block(
            [*(self._assign(name, value) if name else value for name, value in entered), self._block(node.body)]
        )

    _on_asyncwith = _on_with

    def _on_return(self, node: ast.Return) -> Node:
        return tree.Leave("return", self.lower(node.value))

    def _on_raise(self, node: ast.Raise | ast.Break | ast.Continue) -> Node:
        return tree.Leave("throw" if isinstance(node, ast.Raise) else "break", self._children(node))

    _on_break = _on_continue = _on_raise

    def _on_yield(self, node: ast.Yield | ast.YieldFrom) -> Node:
        """A generator is taken as a function that may return anything, and a context manager as one that returns."""
        if self._is_context_manager:
            return tree.Leave("return", self.lower(node.value))
        return Block([self._children(node), tree.If([(ANYTHING, tree.Leave("return", ANYTHING))], ANYTHING)])

    _on_yieldfrom = _on_yield

    def _on_functiondef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> Node:
        return Assign(Variable(node.name), self._on_lambda(node))

    _on_asyncfunctiondef = _on_functiondef

    def _on_lambda(self, node: FunctionNode, *, is_method: bool = False) -> tree.Function:
        given = [
            tree.Parameter(
                Constant(each.arg),
                Variable(each.arg),
                self.lower(default) if default else None,
                self.lower(each.annotation) if isinstance(each.annotation, ast.Name | ast.Attribute) else None,
                each not in node.args.kwonlyargs,
            )
            for each, default in parameters(node.args)
        ]
        has_receiver = is_method and given and "staticmethod" not in decorators(node)
        receiver = next(parameters(node.args))[0].arg if has_receiver else ""
        outer = self._outer_names, self._is_context_manager
        self._outer_names = set()
        self._is_context_manager = any(name.endswith("contextmanager") for name in decorators(node))
        body = self._block(node.body) if isinstance(node.body, list) else tree.Leave("return", self.lower(node.body))
        self._outer_names, self._is_context_manager = outer
        rest, keywords = (Variable(each.arg) if each else None for each in (node.args.vararg, node.args.kwarg))
        is_getter = bool(decorators(node) & {"property", "cached_property"})
        return tree.Function(given[bool(receiver) :], body, receiver, rest, keywords, is_getter)

    def _on_classdef(self, node: ast.ClassDef) -> Node:
        if any(ast.unparse(base).endswith("TypedDict") for base in node.bases):
            return Assign(Variable(node.name), Constant(Unknown("dict", "dict")))
        members: list[tuple[str, Node]] = []
        fields = []
        for each in _statements(node.body):
            match each:
                case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) if "setter" not in decorators(each):
                    members.append(
                        (tree.CONSTRUCTOR if name == "__init__" else name, self._on_lambda(each, is_method=True))
                    )
                case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                    members.append((name, self.lower(each.value) if each.value else ANYTHING))
                    fields += [name] * isinstance(each, ast.AnnAssign)
                case _:
                    members.append(("", self.lower(each)))
        if "dataclass" in decorators(node):
            members.insert(0, (tree.CONSTRUCTOR, _dataclass_constructor(fields)))
        return Assign(Variable(node.name), tree.Class([*map(self.lower, node.bases)], members))


def _imported(name: str, path: str) -> Node:
    return Assign(Variable(name), Constant(Unknown(name, path)), "import")


def _statements(body: Iterable[ast.AST]) -> list[ast.AST]:
    return [inner for each in body for inner in (_statements(each.body) if isinstance(each, Piece) else [each])]


def _matches(case: ast.match_case) -> Node:
    match case:
        case ast.match_case(pattern=ast.MatchValue(value=ast.Constant(value=str(text))), guard=None):
            return Operation("===", [RESULT, Constant(text)])
    return ANYTHING


def _captured(pattern: ast.pattern) -> list[Node]:
    return [Assign(Variable(name), ANYTHING) for each in ast.walk(pattern) if (name := getattr(each, "name", None))]


def _dataclass_constructor(fields: Sequence[str]) -> tree.Function:
    instance = Variable("<instance>")
    given = [tree.Parameter(Constant(name), Variable(name), attribute(instance, name)) for name in fields]
    body = [Assign(attribute(instance, name), Variable(name)) for name in fields]
    return tree.Function(given, Block([*body, tree.Call(attribute(instance, "__post_init__"))]), instance.name)

"""Lowering Python's syntax tree."""

import ast
from collections.abc import Callable, Iterable, Sequence

from apizoo.reading.python.definitions import FunctionNode, decorators, parameters
from apizoo.reading.python.newer_syntax import JOINED_TEXT
from apizoo.reading.python.syntax import Piece
from apizoo.reading.tracing import tree
from apizoo.reading.tracing.objects import ABSENT, UNKNOWN, Unknown
from apizoo.reading.tracing.tree import Assign, Block, Constant, Node, Operation, Variable, attribute

_OPERATORS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Mod: "%",
    ast.BitOr: "|",
    ast.And: "and",
    ast.Or: "or",
    ast.Eq: "===",
    ast.NotEq: "===",
    ast.Is: "===",
    ast.IsNot: "===",
    ast.In: "in",
    ast.NotIn: "in",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Lt: "<",
    ast.LtE: "<=",
}
_UNKNOWN = Constant(UNKNOWN)
_RESULT = Variable("<result>")


class Lowering:
    """Has a method `_on_call` for `ast.Call`, and so on. Of a node that has none, only the children are followed."""

    def __init__(self, site_of: Callable[[ast.Call], tree.Site], *, skips_prose: bool) -> None:
        self._site_of = site_of
        self._skips_prose = skips_prose
        self._outer_names: set[str] = set()  # declared `global` or `nonlocal`
        self._is_context_manager = False

    def lower(self, node: ast.AST | None) -> Node:
        if node is None:
            return Constant(None)
        handler: Callable[[ast.AST], Node] = getattr(self, f"_on_{type(node).__name__.lower()}", self._children)
        return handler(node)

    def _block(self, body: Iterable[ast.AST]) -> Block:
        return Block([*map(self.lower, body)])

    def _children(self, node: ast.AST) -> Node:
        return Operation("other", [*map(self.lower, ast.iter_child_nodes(node))])

    def _on_piece(self, node: Piece) -> Node:
        return tree.NOTHING if node.in_prose and self._skips_prose else self._block(node.body)

    def _on_constant(self, node: ast.Constant) -> Node:
        value = node.value.decode(errors="replace") if isinstance(node.value, bytes) else node.value
        return Constant(value) if value is None or isinstance(value, str | int | float) else _UNKNOWN

    def _on_name(self, node: ast.Name) -> Node:
        return Variable(node.id)

    def _on_attribute(self, node: ast.Attribute) -> Node:
        return attribute(self.lower(node.value), tree.CONSTRUCTOR if node.attr == "__init__" else node.attr)

    def _on_subscript(self, node: ast.Subscript) -> Node:
        return tree.Get(self.lower(node.value), self.lower(node.slice), is_item=True)

    def _on_starred(self, node: ast.Starred) -> Node:
        return tree.Spread(self.lower(node.value))

    def _on_await(self, node: ast.Await | ast.Expr) -> Node:
        lowered = self.lower(node.value)
        if isinstance(lowered, tree.Call) and isinstance(node, ast.Expr):
            lowered.is_statement = True
        return lowered

    _on_expr = _on_await

    def _on_call(self, node: ast.Call) -> Node:
        args, name = [*map(self.lower, node.args)], getattr(node.func, "id", "")
        if name in (JOINED_TEXT, "super"):
            return Operation("join", args) if name == JOINED_TEXT else Variable(name)
        keywords = self._dict((Constant(each.arg) if each.arg else None, each.value) for each in node.keywords)
        return tree.Call(self.lower(node.func), args, keywords if node.keywords else None, self._site_of(node))

    def _dict(self, entries: Iterable[tuple[Node | None, ast.expr]]) -> tree.Display:
        return tree.Display(
            "dict", [(key, self.lower(value) if key else tree.Spread(self.lower(value))) for key, value in entries]
        )

    def _on_dict(self, node: ast.Dict) -> Node:
        return self._dict(zip((self.lower(key) if key else None for key in node.keys), node.values, strict=True))

    def _on_list(self, node: ast.List | ast.Tuple | ast.Set) -> Node:
        return tree.Display("list", [(None, self.lower(each)) for each in node.elts])

    _on_tuple = _on_set = _on_list

    def _on_joinedstr(self, node: ast.JoinedStr) -> Node:
        return Operation("join", [*map(self.lower, node.values)])

    def _on_formattedvalue(self, node: ast.FormattedValue) -> Node:
        is_plain = node.format_spec is None and node.conversion in (-1, ord("s"))
        return self.lower(node.value) if is_plain else self._children(node)

    def _on_binop(self, node: ast.BinOp) -> Node:
        return Operation(_OPERATORS.get(type(node.op), "other"), [self.lower(node.left), self.lower(node.right)])

    def _on_boolop(self, node: ast.BoolOp) -> Node:
        return Operation(_OPERATORS[type(node.op)], [*map(self.lower, node.values)])

    def _on_unaryop(self, node: ast.UnaryOp) -> Node:
        if isinstance(node.op, ast.USub):
            return Operation("-", [Constant(0), self.lower(node.operand)])
        return Operation("not" if isinstance(node.op, ast.Not) else "other", [self.lower(node.operand)])

    def _on_compare(self, node: ast.Compare) -> Node:
        test = Operation(_OPERATORS[type(node.ops[0])], [*map(self.lower, [node.left, *node.comparators])])
        return Operation("not", [test]) if isinstance(node.ops[0], ast.NotEq | ast.IsNot | ast.NotIn) else test

    def _on_ifexp(self, node: ast.IfExp) -> Node:
        return tree.If([(self.lower(node.test), self.lower(node.body))], self.lower(node.orelse))

    def _on_listcomp(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp) -> Node:
        turn: Node
        if isinstance(node, ast.DictComp):
            kind, turn = "dict", Assign(tree.Get(_RESULT, self.lower(node.key), is_item=True), self.lower(node.value))
        else:
            kind, turn = "list", tree.Call(attribute(_RESULT, "append"), [self.lower(node.elt)])
        for each in reversed(node.generators):
            test = Operation("and", [Constant(True), *map(self.lower, each.ifs)])
            turn = tree.Loop(tree.If([(test, turn)], tree.NOTHING), self._target(each.target), self.lower(each.iter))
        return Block([Assign(_RESULT, tree.Display(kind, ())), turn, _RESULT], is_scope=True)

    _on_setcomp = _on_generatorexp = _on_dictcomp = _on_listcomp

    def _target(self, node: ast.expr) -> Node:
        if not isinstance(node, ast.Tuple | ast.List):
            return self.lower(node.value if isinstance(node, ast.Starred) else node)
        is_fixed = not any(isinstance(each, ast.Starred) for each in node.elts)
        keys = (Constant(position) if is_fixed else _UNKNOWN for position in range(len(node.elts)))
        return tree.Pattern([*map(tree.Parameter, keys, map(self._target, node.elts))])

    def _assign(self, target: ast.expr, value: Node) -> Node:
        return Assign(
            self._target(target), value, "outer" if getattr(target, "id", "") in self._outer_names else "local"
        )

    def _on_assign(self, node: ast.Assign) -> Node:
        first = Assign(_RESULT, self.lower(node.value))
        if len(node.targets) == 1:
            return self._assign(node.targets[0], first.value)
        return Block([first, *(self._assign(target, _RESULT) for target in node.targets)])

    def _on_annassign(self, node: ast.AnnAssign | ast.NamedExpr) -> Node:
        return self._assign(node.target, self.lower(node.value)) if node.value else tree.NOTHING

    _on_namedexpr = _on_annassign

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
        return Block([Assign(_RESULT, self.lower(node.subject)), tree.If(arms, tree.NOTHING)])

    def _on_for(self, node: ast.For | ast.AsyncFor) -> Node:
        loop = tree.Loop(self._block(node.body), self._target(node.target), self.lower(node.iter))
        return Block([loop, tree.If([(_UNKNOWN, self._block(node.orelse))], tree.NOTHING)])

    _on_asyncfor = _on_for

    def _on_while(self, node: ast.While) -> Node:
        loop = tree.Loop(self._block([node.test, *node.body]))
        return Block([loop, tree.If([(_UNKNOWN, self._block(node.orelse))], tree.NOTHING)])

    def _on_try(self, node: ast.Try | ast.TryStar) -> Node:
        handlers = [
            Block([Assign(Variable(each.name or ""), _UNKNOWN), self._block(each.body)]) for each in node.handlers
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
        return Block([self._children(node), tree.If([(_UNKNOWN, tree.Leave("return", _UNKNOWN))], _UNKNOWN)])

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
        members: list[tuple[str, Node]] = []
        fields = []
        for each in _statements(node.body):
            match each:
                case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) if "setter" not in decorators(each):
                    members.append(
                        (tree.CONSTRUCTOR if name == "__init__" else name, self._on_lambda(each, is_method=True))
                    )
                case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                    members.append((name, self.lower(each.value) if each.value else _UNKNOWN))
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
            return Operation("===", [_RESULT, Constant(text)])
    return _UNKNOWN


def _captured(pattern: ast.pattern) -> list[Node]:
    return [Assign(Variable(name), _UNKNOWN) for each in ast.walk(pattern) if (name := getattr(each, "name", None))]


def _dataclass_constructor(fields: Sequence[str]) -> tree.Function:
    instance = Variable("<instance>")
    given = [tree.Parameter(Constant(name), Variable(name), attribute(instance, name)) for name in fields]
    body = [Assign(attribute(instance, name), Variable(name)) for name in fields]
    return tree.Function(given, Block([*body, tree.Call(attribute(instance, "__post_init__"))]), instance.name)

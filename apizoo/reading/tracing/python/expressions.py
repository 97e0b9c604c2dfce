"""Lowering Python's expressions."""

import ast
from collections.abc import Callable, Iterable

from apizoo.reading.python.newer_syntax import JOINED_TEXT
from apizoo.reading.python.syntax import Piece
from apizoo.reading.tracing import tree
from apizoo.reading.tracing.objects import UNKNOWN
from apizoo.reading.tracing.tree import Assign, Block, Constant, Node, Operation, Variable, attribute

_OPERATORS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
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
ANYTHING = Constant(UNKNOWN)
RESULT = Variable("<result>")


class ExpressionLowering:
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
        return Constant(value) if value is None or isinstance(value, str | int | float) else ANYTHING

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
            kind, turn = "dict", Assign(tree.Get(RESULT, self.lower(node.key), is_item=True), self.lower(node.value))
        else:
            kind, turn = "list", tree.Call(attribute(RESULT, "append"), [self.lower(node.elt)])
        for each in reversed(node.generators):
            test = Operation("and", [Constant(True), *map(self.lower, each.ifs)])
            turn = tree.Loop(tree.If([(test, turn)], tree.NOTHING), self._target(each.target), self.lower(each.iter))
        return Block([Assign(RESULT, tree.Display(kind, ())), turn, RESULT], is_scope=True)

    _on_setcomp = _on_generatorexp = _on_dictcomp = _on_listcomp

    def _target(self, node: ast.expr) -> Node:
        if not isinstance(node, ast.Tuple | ast.List):
            return self.lower(node.value if isinstance(node, ast.Starred) else node)
        is_fixed = not any(isinstance(each, ast.Starred) for each in node.elts)
        keys = (Constant(position) if is_fixed else ANYTHING for position in range(len(node.elts)))
        return tree.Pattern([*map(tree.Parameter, keys, map(self._target, node.elts))])

    def _assign(self, target: ast.expr, value: Node) -> Node:
        return Assign(
            self._target(target), value, "outer" if getattr(target, "id", "") in self._outer_names else "local"
        )

    def _on_annassign(self, node: ast.AnnAssign | ast.NamedExpr) -> Node:
        return self._assign(node.target, self.lower(node.value)) if node.value else tree.NOTHING

    _on_namedexpr = _on_annassign

"""Turning syntax trees into calls: imports resolved, constants inlined and folded."""

import ast
from collections.abc import Callable
from typing import Any

from apizoo.calls.call import Call, Opaque, Origin, Symbol, Value
from apizoo.calls.dialect import COMMAND, PLAIN, Dialect, command_words, unmangle
from apizoo.calls.folding import fold_format, fold_operator, join_text
from apizoo.calls.scope import Binding, Scope
from apizoo.calls.syntax import MAX_NESTING, too_deep

_OPAQUE = Opaque()
_LOCAL = Binding("object")
_MAX_CALLEE = 400


class Rewriter:
    """Walks statements in order, and collects their calls in the order they are written."""

    def __init__(self, scope: Scope | None = None, dialect: Dialect = PLAIN) -> None:
        self.scope = scope or Scope()
        self.calls: list[Call] = []
        self._dialect = dialect
        self._depth = 0

    def walk(self, body: list[ast.stmt]) -> None:
        for statement in body:
            self.value(statement)

    def value(self, node: ast.AST) -> Value:
        if isinstance(node, ast.Constant):
            return _OPAQUE if node.value is ... else node.value
        if self._depth > MAX_NESTING:
            raise too_deep()
        self._depth += 1
        value = _VISITORS.get(type(node), Rewriter._children)(self, node)
        self._depth -= 1
        return value

    def _children(self, node: ast.AST) -> Value:
        for child in ast.iter_child_nodes(node):
            self.value(child)
        return _OPAQUE

    def _passes_through(self, node: ast.Expr | ast.Await) -> Value:
        return self.value(node.value)

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        self.scope.bind_import(node)

    def _assign(self, node: ast.Assign) -> Value:
        return self._bind(node.targets, node.value)

    def _annotated(self, node: ast.AnnAssign) -> Value:
        # `Answer: f(x)` parses as an annotation.
        return self._bind([node.target], node.value) if node.value else self.value(node.annotation)

    def _walrus(self, node: ast.NamedExpr) -> Value:
        return self._bind([node.target], node.value)

    def _bind(self, targets: list[ast.expr], source: ast.expr) -> Value:
        inlined = self.scope.inlined
        value = self.value(source)
        size = (source.end_col_offset or 0) + 80 * ((source.end_lineno or 0) - source.lineno)
        weight = self.scope.inlined - inlined + size
        for target in targets:
            self._bind_target(target, value, weight)
        return value

    def _bind_target(self, target: ast.expr, value: Value, weight: int) -> None:
        if isinstance(target, ast.Name):
            self.scope.bind(target.id, _binding(value, weight))
        elif isinstance(target, ast.Tuple | ast.List) and isinstance(value, list) and len(value) == len(target.elts):
            for element, item in zip(target.elts, value, strict=True):
                self._bind_target(element, item, weight)
        else:
            self._forget_contents(target)
            self.value(target)

    def _forget_contents(self, node: ast.expr) -> None:
        """After `options['a'] = 1` or `options.update(…)`, the literal no longer says what the name holds."""
        if isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.value, ast.Name):
            binding = self.scope.bindings.get(node.value.id)
            if binding and isinstance(binding.value, list | dict):
                self.scope.bindings[node.value.id] = Binding("literal")

    def _definition(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Lambda) -> Value:
        bindings = self.scope.bindings
        names = [] if isinstance(node, ast.ClassDef) else _parameter_names(node.args)
        hidden = {name: bindings.get(name) for name in names}
        bindings.update(dict.fromkeys(names, _LOCAL))
        if not isinstance(node, ast.Lambda):
            bindings[node.name] = Binding("definition")
        self._children(node)
        for name, binding in hidden.items():
            if binding:
                bindings[name] = binding
            else:
                bindings.pop(name, None)
        return _OPAQUE

    def _comprehension(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp) -> Value:
        results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        for child in [*node.generators, *results]:
            self.value(child)
        return _OPAQUE

    def _name(self, node: ast.Name) -> Value:
        if not isinstance(node.ctx, ast.Load):
            self.scope.bindings[node.id] = _LOCAL
            return _OPAQUE
        binding = self.scope.find(node.id)
        if binding is None or binding.origin == "definition":
            return Symbol(node.id)
        return Symbol(binding.path) if binding.path else self.scope.inline(binding)

    def _attribute(self, node: ast.Attribute) -> Value:
        owner = self.value(node.value)
        if isinstance(owner, Symbol) and len(owner.name) < _MAX_CALLEE:
            return Symbol(f"{owner.name}.{node.attr}")
        if isinstance(owner, Call) and f"{owner.callee}()" in self._dialect.with_attributes:
            callee = f"{owner.callee}().{node.attr}"
            self.calls.append(Call(callee, origin=owner.origin, written=callee, receiver=owner))
        return _OPAQUE

    def _sequence(self, node: ast.List | ast.Tuple) -> Value:
        items = [self.value(element) for element in node.elts]
        return _OPAQUE if any(isinstance(element, ast.Starred) for element in node.elts) else items

    def _dict(self, node: ast.Dict) -> Value:
        entries: dict[Value, Value] = {}
        whole = True
        for key_node, value_node in zip(node.keys, node.values, strict=True):
            key = self.value(key_node) if key_node else _OPAQUE
            value = self.value(value_node)
            if key_node is None and isinstance(value, dict):
                entries.update(value)
            elif isinstance(key, str | float) or (isinstance(key, int) and key.bit_length() < 64):
                entries[key] = value
            else:
                whole = False
        return entries if whole else _OPAQUE

    def _unary(self, node: ast.UnaryOp) -> Value:
        operand = self.value(node.operand)
        if isinstance(node.op, ast.USub) and type(operand) in (int, float):
            return -operand  # type: ignore[operator]
        return _OPAQUE

    def _binary(self, node: ast.BinOp) -> Value:
        return fold_operator(node.op, self.value(node.left), self.value(node.right))

    def _formatted(self, node: ast.JoinedStr) -> Value:
        return join_text([self.value(part) for part in node.values])

    def _field(self, node: ast.FormattedValue) -> Value:
        value = self.value(node.value)
        return value if node.format_spec is None and node.conversion in (-1, ord("s")) else _OPAQUE

    def _with_item(self, node: ast.withitem) -> None:
        value = self.value(node.context_expr)
        is_session = isinstance(value, Call) and value.callee in self._dialect.sessions
        if node.optional_vars:
            self._bind_target(node.optional_vars, value if is_session else _OPAQUE, 0)

    def _call(self, node: ast.Call) -> Value:
        call, owner = self._callee(node.func)
        call.node = node
        if call.callee == COMMAND and node.args and (words := command_words(getattr(node.args[0], "id", ""))):
            self.calls.append(call := Call(words[0], tuple(words[1:]), origin="command", written=words[0]))
            return call
        if not _is_aside(node) or self._dialect.knows(call.callee):
            self.calls.append(call)
        args: list[Value] = []
        for argument in node.args:
            if not isinstance(argument, ast.Starred):
                value = self.value(argument)
                if not call.unpacks:  # after an unknown `*`, positions are unknown too
                    args.append(value)
            elif isinstance(value := self.value(argument.value), list):
                args.extend(value)
            else:
                call.unpacks = True
        call.args = tuple(args)
        for keyword in node.keywords:
            value = self.value(keyword.value)
            if keyword.arg:
                if (name := unmangle(keyword.arg)) in call.keywords:
                    call.repeated = (name,)
                call.keywords[name] = value
            elif isinstance(value, dict):
                call.keywords.update({str(name): item for name, item in value.items()})
            else:
                call.unpacks = True
        return fold_format(owner, call) if call.callee == "?.format" and isinstance(owner, str) else call

    def _callee(self, node: ast.expr) -> tuple[Call, Value]:
        """The call without its arguments, and the value that its callee's first link stands for."""
        self._forget_contents(node)
        tail = ""
        while isinstance(node, ast.Attribute) and len(tail) < _MAX_CALLEE:
            tail = f".{unmangle(node.attr)}{tail}"
            node = node.value
        if isinstance(node, ast.Name):
            name = unmangle(node.id)
            root, origin, owner = self._root(name, tail)
        else:
            root, origin = _receiver(owner := self.value(node))
            name = root
        if len(root + tail) >= _MAX_CALLEE:
            return Call("?", origin="object", written="?"), owner
        receiver = owner if isinstance(owner, Call) else None
        return Call(root + tail, origin=origin, written=name + tail, receiver=receiver), owner

    def _root(self, name: str, tail: str) -> tuple[str, Origin, Value]:
        binding = self.scope.find(name)
        if binding is None or (name in self._dialect.receivers and binding.origin != "import"):
            for module in self.scope.star_modules:
                if self._dialect.knows(f"{module}.{name}{tail}"):
                    return f"{module}.{name}", "import", _OPAQUE
            return name, "unbound", _OPAQUE
        if isinstance(binding.value, Call | str):
            return *_receiver(binding.value), binding.value
        return binding.path or name, binding.origin, _OPAQUE


def _receiver(value: Value) -> tuple[str, Origin]:
    if isinstance(value, Call):
        return f"{value.callee}()", value.origin
    return "?", "object" if isinstance(value, Opaque | Symbol) else "literal"


def _binding(value: Value, weight: int) -> Binding:
    if isinstance(value, Symbol):
        return Binding("unbound", path=value.name)
    return Binding("object" if isinstance(value, Call | Opaque) else "literal", value, weight=weight)


def _parameter_names(arguments: ast.arguments) -> list[str]:
    every = [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs, arguments.vararg, arguments.kwarg]
    return [argument.arg for argument in every if argument]


def _is_aside(node: ast.Call) -> bool:
    """English such as `Note (important)` parses as a call."""
    if not isinstance(node.func, ast.Name) or node.keywords or len(node.args) != 1:
        return False
    argument = node.args[0]
    spaced = argument.lineno == node.lineno and argument.col_offset > (node.func.end_col_offset or 0) + 1
    return spaced and not (isinstance(argument, ast.Constant) and isinstance(argument.value, str))


_VISITORS: dict[type, Callable[[Rewriter, Any], Value]] = {
    ast.Expr: Rewriter._passes_through,
    ast.Await: Rewriter._passes_through,
    ast.Import: Rewriter._import,
    ast.ImportFrom: Rewriter._import,
    ast.Assign: Rewriter._assign,
    ast.AnnAssign: Rewriter._annotated,
    ast.NamedExpr: Rewriter._walrus,
    ast.withitem: Rewriter._with_item,
    ast.Name: Rewriter._name,
    ast.Attribute: Rewriter._attribute,
    ast.List: Rewriter._sequence,
    ast.Tuple: Rewriter._sequence,
    ast.Dict: Rewriter._dict,
    ast.UnaryOp: Rewriter._unary,
    ast.BinOp: Rewriter._binary,
    ast.JoinedStr: Rewriter._formatted,
    ast.FormattedValue: Rewriter._field,
    ast.Call: Rewriter._call,
    **dict.fromkeys([ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda], Rewriter._definition),
    **dict.fromkeys([ast.ListComp, ast.SetComp, ast.GeneratorExp, ast.DictComp], Rewriter._comprehension),
}

"""The statements that bind names: imports and assignments."""

import ast

from apizoo.reading.excerpt import Excerpt
from apizoo.reading.expressions import OPAQUE, Call, Derived, Expression, Member, Value, dotted, links
from apizoo.reading.flow import OwnClass, OwnFunction, derived, held
from apizoo.reading.python.definitions import note_attribute
from apizoo.reading.python.evaluator import Evaluator
from apizoo.reading.python.guards import (
    ANY_NAME,
    is_version,
)
from apizoo.reading.python.operators import operation
from apizoo.reading.python.scope import UNKNOWN, Binding, Lookup
from apizoo.reading.python.syntax import Piece, parse
from apizoo.reading.uses import Import

_LONGEST_ANNOTATION = 200
_ANY_NAME = ("__dict__", "__class__")  # setting one of these may give an object any attribute


class Binder(Evaluator):
    def __init__(self, elsewhere: Lookup) -> None:
        super().__init__(elsewhere)
        self.is_bare = True  # nothing is imported, assigned or defined
        self._fallback_for: tuple[Import, ...] = ()  # inside a handler, the imports that may have failed
        self._class: OwnClass | None = None  # whose body is being walked

    def _on_import(self, node: ast.Import) -> None:
        for alias in node.names:
            module = self._imported(alias.name, alias, is_module=True)
            self._bind(alias.asname or module.root.path, Binding(module if alias.asname else module.root))

    def _on_importfrom(self, node: ast.ImportFrom) -> None:
        module = node.module if node.module and not node.level else f"?.{node.module or '?'}"
        for alias in node.names:
            if alias.name == "*":
                self._star_modules = (self._imported(module, alias, is_module=True).path, *self._star_modules[:7])
            else:
                target = self._imported(f"{module}.{alias.name}", alias, is_module=False)
                self._bind(alias.asname or alias.name, Binding(target, is_version=is_version(target.path)))

    def _imported(self, name: str, alias: ast.alias, *, is_module: bool) -> Expression:
        target = dotted(name, "import")
        for link in links(target):
            if isinstance(link, Member):
                link.is_module = is_module or link is not target
                link.guarded = bool(self._fallback_for) or ANY_NAME in self._guards or link.name in self._guards
        span = self._span(self._piece.start(alias), self._piece.end(alias))
        is_guarded = ANY_NAME in self._guards
        self.uses.append(Import(target, span, () if is_guarded else self._fallback_for, is_guarded))
        return target

    def _bind(self, name: str, binding: Binding) -> None:
        self.is_bare = False
        self.scope.bind(name, binding)
        if self._class and self.scope.kind == "class":
            self._class.members.setdefault(name, []).append(binding.value)
            if not isinstance(held(binding.value), OwnFunction | OwnClass):
                self._class.fields.add(name)

    def _on_assign(self, node: ast.Assign) -> Value:
        return self._assign(node.targets, node.value)

    def _on_annassign(self, node: ast.AnnAssign) -> Value:
        # `Answer: f(x)` parses as an annotation.
        annotation = self._annotation(node.annotation)
        value = self._assign([node.target], node.value) if node.value else None
        if isinstance(value, Call) or isinstance(held(value), Derived):
            self.flow.annotations[held(value) or value] = annotation
        if self._class and self.scope.kind == "class" and isinstance(node.target, ast.Name):
            self._class.members[node.target.id] = [derived("annotated", annotation, value)]
            self._class.fields.discard(node.target.id)
        return value if node.value else annotation

    def _annotation(self, node: ast.expr | None) -> Value:
        """What one in quotes names is followed, but is no use: it need not exist when the program runs."""
        text = node.value if isinstance(node, ast.Constant) else None
        body = parse(text) if isinstance(text, str) and len(text) < _LONGEST_ANNOTATION else None
        if not body or not isinstance(body[0], ast.Expr):
            return self.value(node) if node else None
        count, outer, self._piece = len(self.uses), self._piece, Piece(body, Excerpt(str(text)))
        value = self.value(body[0].value)
        self._piece, self.uses[count:] = outer, []
        return value

    def _on_augassign(self, node: ast.AugAssign) -> None:
        before = self._lookup(node.target.id) if isinstance(node.target, ast.Name) else OPAQUE
        self._bind_target(node.target, Binding(operation(node.op, before, self.value(node.value))))

    def _on_typealias(self, node: ast.AST) -> Value:
        return self._assign([node.name], node.value)  # type: ignore[attr-defined]

    def _on_delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            self._bind_target(target, UNKNOWN)

    def _on_namedexpr(self, node: ast.NamedExpr) -> Value:
        value = self.value(node.value)
        self.scope.enclosing("comprehension").bind(node.target.id, Binding(value, _size(node.value)))
        return value

    def _assign(self, targets: list[ast.expr], source: ast.expr) -> Value:
        inlined, versions_read = self._inlined, self._versions_read
        value = self.value(source)
        if isinstance(source, ast.Lambda) and isinstance(function := held(value), OwnFunction):
            function.references -= isinstance(targets[0], ast.Name)
        weight = self._inlined - inlined + _size(source) if isinstance(value, list | dict) else 0
        for target in targets:
            self._bind_target(target, Binding(value, weight, self._versions_read > versions_read))
        return value

    def _bind_target(self, target: ast.expr, binding: Binding) -> None:
        match target:
            case ast.Name():
                self._bind(target.id, binding)
            case ast.Tuple(elts=elements) | ast.List(elts=elements):
                items = binding.value
                if not isinstance(items, list) or len(items) != len(elements):
                    is_fixed = not any(isinstance(element, ast.Starred) for element in elements)
                    places = [(at if is_fixed else None, len(elements)) for at in range(len(elements))]
                    items = [derived("element", binding.value, detail=place) for place in places]
                for element, item in zip(elements, items, strict=True):
                    self._bind_target(element, Binding(item, binding.weight, binding.is_version))
            case ast.Starred():
                self._bind_target(target.value, UNKNOWN)
            case ast.Attribute():
                if isinstance(owner := self.value(target.value), Expression):
                    self._assigned_members.add(f"{owner.path}.{target.attr}")
                note_attribute(self.flow, owner, OPAQUE if target.attr in _ANY_NAME else target.attr, binding.value)
            case _:
                self.value(target)
                self._forget_contents(target)

    def _on_global(self, node: ast.Global | ast.Nonlocal) -> None:
        self.scope.declare(node)
        self.flow.unsteady.update(node.names)

    _on_nonlocal = _on_global


def _size(node: ast.expr) -> int:
    """Roughly, in characters."""
    return (node.end_col_offset or 0) + 80 * ((node.end_lineno or 0) - node.lineno)

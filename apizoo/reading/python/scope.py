"""What a name stands for, by Python's rules of scope."""

import ast
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from apizoo.reading.expressions import OPAQUE, Call, Either, Expression, Value
from apizoo.reading.flow import Flow, derived
from apizoo.reading.values import is_known, same_value

Kind = Literal["module", "function", "class", "comprehension"]

_MOST_OPTIONS = 8


@dataclass(slots=True, eq=False)
class Binding:
    value: Value = OPAQUE
    weight: int = 0  # the size of a list or dict, written out
    is_version: bool = False  # it was worked out from a version number


UNKNOWN = Binding()
Branch = dict[str, Binding]
Lookup = Callable[[str], Binding | None]


class Scope:
    def __init__(
        self, flow: Flow, kind: Kind = "module", parent: "Scope | None" = None, own_names: Iterable[str] = ()
    ) -> None:
        self.kind = kind
        self._flow = flow
        self.bindings: dict[str, Binding] = {}
        self._overwritten: list[dict[str, Binding | None]] = []  # by each branch that is open
        self._parent = parent
        self._own_names = {*own_names}  # they hide outer names even before they are assigned
        self._declared: dict[str, Scope] = {}

    def child(self, kind: Kind, own_names: Iterable[str] = ()) -> "Scope":
        """A class's names are out of sight of all that it holds."""
        return Scope(self._flow, kind, self.enclosing("class"), own_names)

    def enclosing(self, passed_over: Kind) -> "Scope":
        return self._parent.enclosing(passed_over) if self.kind == passed_over and self._parent else self

    def declare(self, statement: ast.Global | ast.Nonlocal) -> None:
        for name in statement.names:
            owner = self._parent or self
            while owner._parent and (isinstance(statement, ast.Global) or name not in owner._own_names):
                owner = owner._parent
            if owner is not self:
                self._declared[name] = owner

    def find(self, name: str) -> Binding | None:
        owner = self._owner(name)
        return owner.bindings.get(name, UNKNOWN) if owner else None

    def bind(self, name: str, binding: Binding) -> None:
        self._declared.get(name, self)._set(name, binding)

    def change(self, name: str, binding: Binding) -> None:
        """Rebind a name wherever it lives, because its object was changed."""
        (self._owner(name) or self)._set(name, binding)

    def _set(self, name: str, binding: Binding) -> None:
        if self._overwritten:
            self._overwritten[-1].setdefault(name, self.bindings.get(name))
        self.bindings[name] = binding

    def _owner(self, name: str) -> "Scope | None":
        if name in self._declared:
            return self._declared[name]._owner(name)
        if name in self.bindings or name in self._own_names:
            return self
        return self._parent and self._parent._owner(name)

    @contextmanager
    def branch(self) -> Iterator[Branch]:
        """What is bound inside is undone at the end, and kept in the branch to be merged."""
        self._overwritten.append({})
        yield (branch := Branch())
        for name, before in self._overwritten.pop().items():
            branch[name] = self.bindings.pop(name)
            if before:
                self.bindings[name] = before

    def merge(self, branches: Sequence[Branch]) -> None:
        """Continue after one of `branches` has run."""
        assigned: dict[str, list[Binding]] = {}
        for branch in branches:
            for name, binding in branch.items():
                assigned.setdefault(name, []).append(binding)
        for name, options in assigned.items():
            before = self.bindings.get(name) if len(options) < len(branches) else None
            self._set(name, _merged([*options, before] if before else options, self._flow))


def _merged(options: list[Binding], flow: Flow) -> Binding:
    # Nothing can be reached through None, so `json = None` as a fallback does not hide the module.
    objects = [each for each in options if each.value is not None]
    values = [each.value for each in objects]
    if objects and all(isinstance(value, Expression) for value in values):
        expressions = {value.path: value for value in values if isinstance(value, Expression)}
        if len(expressions) == 1:
            for other in values[1:]:
                flow.widen(values[0], other)
            return objects[0]
        imported = [each for each in expressions.values() if each.root.origin == "import" and not each.chained]
        if imported and not any(isinstance(value, Call) for value in values):
            flat = [each for one in expressions.values() for each in getattr(one, "options", [one])]
            return Binding(Either(tuple(flat[:_MOST_OPTIONS])))
    first = options[0]
    if is_known(first.value) and all(same_value(first.value, each.value) for each in options[1:]):
        return first
    if len(options) == 1:
        return first
    return Binding(derived("either", *values), is_version=any(each.is_version for each in options))


def assigned_names(body: Iterable[ast.AST]) -> Iterator[str]:
    """The names that `body` binds in its own scope."""
    pending = [*body]
    while pending:
        match node := pending.pop():
            case ast.Name(id=name, ctx=ast.Store() | ast.Del()):
                yield name
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
                yield name
            case ast.alias(name=name, asname=alias):
                yield alias or name.partition(".")[0]
            case ast.comprehension():
                pending += [node.iter, *node.ifs]
            case ast.Name() | ast.Constant() | ast.Lambda():
                pass
            case _:
                pending.extend(ast.iter_child_nodes(node))

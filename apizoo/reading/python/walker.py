"""Walking Python's compound statements: their scopes, branches and guards."""

import ast
from collections.abc import Sequence
from typing import NamedTuple

from apizoo.reading.excerpt import Excerpt
from apizoo.reading.expressions import OPAQUE, Call, Expression, Member, Name, Value, as_expression
from apizoo.reading.limits import MAX_NESTING
from apizoo.reading.python.binder import Binder
from apizoo.reading.python.guards import (
    ALL_GUARDED,
    ANY_NAME,
    IMPORT_ERRORS,
    NO_GUARDS,
    Guards,
    caught_errors,
)
from apizoo.reading.python.salvage import Statements
from apizoo.reading.python.scope import UNKNOWN, Binding, Branch, Lookup, Scope, assigned_names
from apizoo.reading.python.syntax import Attempt, Piece
from apizoo.reading.uses import BrokenCall, Import, Use
from apizoo.reading.values import is_known

# `with` binds what these give as it is. Of other objects, only their class could tell.
SESSIONS = ("requests.Session", "requests.session", "httpx.Client", "httpx.AsyncClient")

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp


class _Definition(NamedTuple):
    """A function whose body is yet to be walked, with all that held where it was defined."""

    node: _Function
    scope: Scope
    guards: Guards
    piece: Piece
    source: Excerpt
    skips_prose: bool


class Walker(Binder):
    """A function's body is walked at its first call, or else at the end, when the names it reads are bound."""

    def __init__(self, elsewhere: Lookup = lambda name: None) -> None:
        super().__init__(elsewhere)
        self._definitions: dict[Expression, _Definition] = {}
        self._skips_prose = False

    def walk(self, statements: Statements, source: Excerpt, *, running_text: bool = False) -> None:
        """Sentences among code count only in `running_text`, or if the code has no call."""
        self._source, self._skips_prose = source, statements.has_call and not running_text
        self._running_text = running_text
        self._block(statements.body)

    def finish(self) -> list[Use]:
        while self._definitions:
            for name in [*self._definitions]:
                self._enter(name)
        return self.uses

    def _block(self, body: Sequence[ast.AST]) -> Value:
        guards, value = self._guards, None
        for statement in body:
            value = self.value(statement)
        self._guards = guards
        return value

    def _on_piece(self, piece: Piece) -> Value:
        if piece.in_prose and self._skips_prose:
            return OPAQUE
        outer, self._piece = self._piece, piece
        values = [self.value(node) for node in piece.body]
        self._piece = outer
        return values[-1] if values else OPAQUE

    def _on_attempt(self, attempt: Attempt) -> None:
        written = attempt.source.text
        root, *names = written.split(".", 50)
        callee = as_expression(self._lookup(root))
        for name in names:
            callee = Member(callee, name)
        span = self._source.span(*attempt.source.span(0, len(written)))
        self.uses.append(BrokenCall(callee, span, attempt.tentative))

    def _on_expr(self, node: ast.Expr) -> Value:
        return self.value(node.value)

    def _branch(
        self, body: Sequence[ast.AST], guards: Guards = NO_GUARDS, error_name: str | None = None
    ) -> list[Branch]:
        """What the body binds, unless it ends in leaving."""
        with self.scope.branch() as branch, self._guarded_by(guards):
            if error_name:
                self._bind(error_name, UNKNOWN)
            self._block(body)
        branch.pop(error_name or "", None)  # it lasts only as long as its handler
        return [] if isinstance(_last(body), ast.Return | ast.Raise) else [branch]

    def _on_if(self, node: ast.If) -> None:
        condition = self._condition(node.test)
        self.scope.merge(self._branch(node.body, condition.when_true) + self._branch(node.orelse, condition.when_false))
        for body, guards in ((node.body, condition.when_false), (node.orelse, condition.when_true)):
            # Refusing an old version outright makes no later name optional.
            last = _last(body)
            if isinstance(last, ast.Return | ast.Continue | ast.Break) or (_stops(last) and ANY_NAME not in guards):
                self._guards |= guards

    def _on_for(self, node: ast.For | ast.AsyncFor | ast.While) -> None:
        if not isinstance(node, ast.While):
            self.value(node.iter)
            self._bind_target(node.target, UNKNOWN)
        for name in assigned_names(node.body):  # a later turn sees what an earlier one assigned
            if (binding := self.scope.find(name)) and is_known(binding.value):
                self.scope.bind(name, UNKNOWN)
        guards = self._condition(node.test).when_true if isinstance(node, ast.While) else NO_GUARDS
        self.scope.merge([*self._branch(node.body, guards), {}])
        self._block(node.orelse)

    _on_asyncfor = _on_while = _on_for

    def _on_try(self, node: ast.Try) -> None:
        caught = [caught_errors(handler.type and self.value(handler.type)) for handler in node.handlers]
        first = len(self.uses)
        with self.scope.branch() as attempted:
            with self._guarded_by(ALL_GUARDED if any(caught) else NO_GUARDS):
                self._block(node.body)
            imports = tuple(use for use in self.uses[first:] if isinstance(use, Import))
            self._block(node.orelse)
        branches, outer = [attempted], self._fallback_for
        for handler, errors in zip(node.handlers, caught, strict=True):
            self._fallback_for = imports if errors & IMPORT_ERRORS else outer
            for branch in self._branch(handler.body, error_name=handler.name):
                branches.append(attempted | branch)
        self._fallback_for = outer
        self.scope.merge(branches)
        self._block(node.finalbody)

    _on_trystar = _on_try

    def _on_with(self, node: ast.With | ast.AsyncWith) -> None:
        guards = NO_GUARDS
        for item in node.items:
            manager = self.value(item.context_expr)
            name = manager.name if isinstance(manager, Call) else ""
            if isinstance(manager, Call) and name.rpartition(".")[2] == "suppress" and caught_errors([*manager.args]):
                guards = ALL_GUARDED
            if item.optional_vars:
                self._bind_target(item.optional_vars, Binding(manager) if name in SESSIONS else UNKNOWN)
        with self._guarded_by(guards):
            self._block(node.body)

    _on_asyncwith = _on_with

    def _on_match(self, node: ast.Match) -> None:
        versions_read = self._versions_read
        self.value(node.subject)
        guards = ALL_GUARDED if self._versions_read > versions_read else NO_GUARDS
        self.scope.merge([{}, *(branch for case in node.cases for branch in self._branch([case], guards))])

    def _on_matchas(self, node: ast.MatchAs | ast.MatchStar | ast.MatchMapping) -> None:
        self._children(node)
        if name := node.rest if isinstance(node, ast.MatchMapping) else node.name:
            self._bind(name, UNKNOWN)

    _on_matchstar = _on_matchmapping = _on_matchas

    def _on_functiondef(self, node: _Function) -> None:
        for child in [*node.decorator_list, node.args, *filter(None, [node.returns])]:
            self.value(child)
        self._bind(node.name, Binding(name := Name(node.name, "definition")))
        self._definitions[name] = _Definition(
            node, self.scope, self._guards, self._piece, self._source, self._skips_prose
        )

    _on_asyncfunctiondef = _on_functiondef

    def _after_call(self, call: Call) -> None:
        super()._after_call(call)
        if self._depth < MAX_NESTING // 3:
            self._enter(call.callee)

    def _enter(self, name: Expression) -> None:
        if not (defined := self._definitions.pop(name, None)):
            return
        caller = self.scope, self._guards, self._piece, self._source, self._skips_prose, self._versions_read
        own_names = [*_parameters(defined.node.args), *assigned_names(defined.node.body)]
        self.scope, self._guards = defined.scope.child("function", own_names), defined.guards
        self._piece, self._source, self._skips_prose = defined.piece, defined.source, defined.skips_prose
        self._block(defined.node.body)
        self.scope, self._guards, self._piece, self._source, self._skips_prose, self._versions_read = caller

    def _on_lambda(self, node: ast.Lambda) -> Value:
        self.value(node.args)
        outer, self.scope = self.scope, self.scope.child("function", _parameters(node.args))
        self.value(node.body)
        self.scope = outer
        return Name("<lambda>", "definition")

    def _on_classdef(self, node: ast.ClassDef) -> None:
        for child in [*node.decorator_list, *node.bases, *node.keywords]:
            self.value(child)
        outer, self.scope = self.scope, self.scope.child("class")
        self._block(node.body)
        for owner in (node.name, Call(Name(node.name)).path, "self", "cls"):
            self._assigned_members.update(f"{owner}.{name}" for name in self.scope.bindings)
        self.scope = outer
        self._bind(node.name, Binding(Name(node.name, "definition")))

    def _on_listcomp(self, node: _Comprehension) -> Value:
        outer, guards, is_bare = self.scope, self._guards, self.is_bare
        for number, generator in enumerate(node.generators):
            self.value(generator.iter)
            if number == 0:
                self.scope = outer.child("comprehension")
            self._bind_target(generator.target, UNKNOWN)
            for test in generator.ifs:
                self._guards |= self._condition(test).when_true
        self._block([node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt])
        self.scope, self._guards, self.is_bare = outer, guards, is_bare
        return OPAQUE

    _on_setcomp = _on_generatorexp = _on_dictcomp = _on_listcomp


def _last(body: Sequence[ast.AST]) -> ast.AST | None:
    last = body[-1] if body else None
    return _last(last.body) if isinstance(last, Piece) else last


def _stops(statement: ast.AST | None) -> bool:
    """Whether it raises or ends the program."""
    match statement:
        case ast.Raise() | ast.Expr(value=ast.Call(func=ast.Attribute(attr="exit") | ast.Name(id="exit"))):
            return True
    return False


def _parameters(arguments: ast.arguments) -> list[str]:
    every = [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs, arguments.vararg, arguments.kwarg]
    return [argument.arg for argument in every if argument]

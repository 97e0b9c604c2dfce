"""Walking Python's compound statements: their scopes, branches and guards."""

import ast
from collections.abc import Sequence
from typing import NamedTuple

from apizoo.reading.excerpt import Excerpt
from apizoo.reading.expressions import OPAQUE, Call, Expression, Member, Name, Value, as_expression
from apizoo.reading.flow import OwnFunction, derived
from apizoo.reading.limits import MAX_NESTING
from apizoo.reading.python.binder import Binder
from apizoo.reading.python.definitions import (
    FunctionNode,
    chooses_by_argument,
    decorators,
    own_class,
    own_function,
    parameters,
)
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

_EXPECT_FAILURE = ("raises", "Raises", "RaisesRegex", "raises_regex")  # in tests
# `with` binds what these give as it is. Of other objects, only their class could tell.
SESSIONS = ("requests.Session", "requests.session", "httpx.Client", "httpx.AsyncClient")

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp
_COMPREHENSIONS = {ast.ListComp: "list", ast.SetComp: "set", ast.GeneratorExp: "generator", ast.DictComp: "dict"}
_CLASS_METHODS = ("__new__", "__init_subclass__", "__class_getitem__")


class _Definition(NamedTuple):
    """A function whose body is yet to be walked, with all that held where it was defined."""

    node: _Function
    function: OwnFunction
    parameters: dict[str, Binding]
    scope: Scope
    guards: Guards
    piece: Piece
    source: Excerpt
    skips_prose: bool


class Walked(NamedTuple):
    """A stretch of code, with the use that each of its calls became."""

    body: Sequence[ast.stmt]
    calls: dict[ast.Call, Call]
    characters: int
    skips_prose: bool


class Walker(Binder):
    """A function's body is walked at its first call, or else at the end, when the names it reads are bound."""

    def __init__(self, elsewhere: Lookup = lambda name: None) -> None:
        super().__init__(elsewhere)
        self.walked: list[Walked] = []
        self._definitions: dict[Expression, _Definition] = {}
        self._function: OwnFunction | None = None  # whose body is being walked
        self._skips_prose = False

    def walk(self, statements: Statements, source: Excerpt, *, running_text: bool = False) -> None:
        """Sentences among code count only in `running_text`, or if the code has no call."""
        self._source, self._skips_prose = source, statements.has_call and not running_text
        self._running_text = running_text
        self.flow.code += statements.body
        calls = self._calls.setdefault(source, {})
        self.walked.append(Walked(statements.body, calls, len(source.text), self._skips_prose))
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
        self, body: Sequence[ast.AST], guards: Guards = NO_GUARDS, error_name: str | None = None, error: Value = None
    ) -> list[Branch]:
        """What the body binds, unless it ends in leaving."""
        with self.scope.branch() as branch, self._guarded_by(guards):
            if error_name:
                self._bind(error_name, Binding(derived("instance", error)))
            self._block(body)
        branch.pop(error_name or "", None)  # it lasts only as long as its handler
        return [] if isinstance(_last(body), ast.Return | ast.Raise) else [branch]

    def _on_if(self, node: ast.If) -> None:
        condition = self._condition(node.test)
        if self._function and chooses_by_argument(node.test, self._function):
            self._function.dispatches = True
        self.scope.merge(self._branch(node.body, condition.when_true) + self._branch(node.orelse, condition.when_false))
        for body, guards in ((node.body, condition.when_false), (node.orelse, condition.when_true)):
            # Refusing an old version outright makes no later name optional.
            last = _last(body)
            if isinstance(last, ast.Return | ast.Continue | ast.Break) or (_stops(last) and ANY_NAME not in guards):
                self._guards |= guards

    def _on_for(self, node: ast.For | ast.AsyncFor | ast.While) -> None:
        if not isinstance(node, ast.While):
            self._bind_target(node.target, Binding(derived("element", self.value(node.iter))))
        for name in assigned_names(node.body):  # a later turn sees what an earlier one assigned
            if (binding := self.scope.find(name)) and is_known(binding.value):
                self.scope.bind(name, UNKNOWN)
        guards = self._condition(node.test).when_true if isinstance(node, ast.While) else NO_GUARDS
        self.scope.merge([*self._branch(node.body, guards), {}])
        self._block(node.orelse)

    _on_asyncfor = _on_while = _on_for

    def _on_try(self, node: ast.Try | ast.TryStar) -> None:
        errors = [handler.type and self.value(handler.type) for handler in node.handlers]
        first = len(self.uses)
        with self.scope.branch() as attempted:
            with self._guarded_by(ALL_GUARDED if any(map(caught_errors, errors)) else NO_GUARDS):
                self._block(node.body)
            imports = tuple(use for use in self.uses[first:] if isinstance(use, Import))
            tries_a_name = len(self.uses) > first
            self._block(node.orelse)
        branches, outer = [attempted], self._fallback_for
        for handler, error in zip(node.handlers, errors, strict=True):
            self._fallback_for = imports if caught_errors(error) & IMPORT_ERRORS else outer
            caught = error if isinstance(node, ast.Try) else OPAQUE  # `except*` binds a group
            # It runs only with another version of the library.
            guards = ALL_GUARDED if tries_a_name and caught_errors(error) == {"AttributeError"} else NO_GUARDS
            for branch in self._branch(handler.body, guards, handler.name, caught):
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
            is_suppressed = isinstance(manager, Call) and name.endswith("suppress") and caught_errors([*manager.args])
            if is_suppressed or name.endswith(_EXPECT_FAILURE):
                guards = ALL_GUARDED
            if item.optional_vars:
                entered = derived("entered", manager, detail=isinstance(node, ast.AsyncWith))
                self._bind_target(item.optional_vars, Binding(manager if name in SESSIONS else entered))
        with self._guarded_by(guards):
            self._block(node.body)

    _on_asyncwith = _on_with

    def _on_match(self, node: ast.Match) -> None:
        versions_read = self._versions_read
        self.flow.widen(self.value(node.subject))
        guards = ALL_GUARDED if self._versions_read > versions_read else NO_GUARDS
        self.scope.merge([{}, *(branch for case in node.cases for branch in self._branch([case], guards))])

    def _on_matchas(self, node: ast.MatchAs | ast.MatchStar | ast.MatchMapping) -> None:
        self._children(node)
        if name := node.rest if isinstance(node, ast.MatchMapping) else node.name:
            self._bind(name, UNKNOWN)

    _on_matchstar = _on_matchmapping = _on_matchas

    def _on_functiondef(self, node: _Function) -> None:
        for decorator in node.decorator_list:
            self.value(decorator)
        function, bindings = self._own_function(node)
        function.annotation = self._annotation(node.returns)
        if (
            self._class
            and self.scope.kind == "class"
            and function.positional
            and "staticmethod" not in decorators(node)
        ):
            is_of_class = "classmethod" in decorators(node) or node.name in _CLASS_METHODS
            bindings[function.positional[0]] = Binding(derived("class" if is_of_class else "self", detail=self._class))
        self._bind(node.name, Binding(name := Name(node.name, "definition", holds=function)))
        self._definitions[name] = _Definition(
            node, function, bindings, self.scope, self._guards, self._piece, self._source, self._skips_prose
        )

    _on_asyncfunctiondef = _on_functiondef

    def _own_function(self, node: FunctionNode) -> tuple[OwnFunction, dict[str, Binding]]:
        """With what each of its parameters is bound to."""
        self.flow.functions.append(function := own_function(node))
        bindings = {}
        for parameter, default in parameters(node.args):
            given = self._annotation(parameter.annotation), default and self.value(default)
            bindings[parameter.arg] = Binding(derived("parameter", *given, detail=(function, parameter.arg)))
        for rest, kind in ((node.args.vararg, "tuple"), (node.args.kwarg, "dict")):
            if rest:
                self._annotation(rest.annotation)
                bindings[rest.arg] = Binding(derived("collection", detail=kind))
        return function, bindings

    def _after_call(self, call: Call) -> None:
        super()._after_call(call)
        if self._definitions and self._depth < MAX_NESTING // 3:
            for each in [call.callee, *call.args, *call.keywords.values()]:
                if isinstance(each, Name):
                    self._enter(each)

    def _enter(self, name: Expression) -> None:
        if not (defined := self._definitions.pop(name, None)):
            return
        caller = self.scope, self._guards, self._piece, self._source, self._skips_prose, self._versions_read
        outer, self._function = self._function, defined.function
        self.scope = defined.scope.child("function", [*defined.parameters, *assigned_names(defined.node.body)])
        self.scope.bindings.update(defined.parameters)
        self._guards, self._piece, self._source = defined.guards, defined.piece, defined.source
        self._skips_prose = defined.skips_prose
        self._block(defined.node.body)
        self.scope, self._guards, self._piece, self._source, self._skips_prose, self._versions_read = caller
        self._function = outer

    def _on_return(self, node: ast.Return) -> None:
        value = self.value(node.value) if node.value else None
        if self._function:
            self._function.returns.append(value)

    def _on_yield(self, node: ast.Yield | ast.YieldFrom) -> Value:
        if self._function and self._function.kind == "function":
            self._function.kind = "generator"
        return self._children(node)

    _on_yieldfrom = _on_yield

    def _on_lambda(self, node: ast.Lambda) -> Value:
        function, bindings = self._own_function(node)
        outer, self.scope = self.scope, self.scope.child("function", bindings)
        self.scope.bindings.update(bindings)
        function.returns.append(self.value(node.body))
        function.references += 1  # unless it is only given a name
        self.scope = outer
        return Name("<lambda>", "definition", holds=function)

    def _on_classdef(self, node: ast.ClassDef) -> None:
        for child in [*node.decorator_list, *node.keywords]:
            self.value(child)
        self.flow.classes.append(cls := own_class(node, [self.value(base) for base in node.bases]))
        outer = self.scope, self._class
        self.scope, self._class = self.scope.child("class"), cls
        self._block(node.body)
        for owner in (node.name, Call(Name(node.name)).path, "self", "cls"):
            self._assigned_members.update(f"{owner}.{name}" for name in self.scope.bindings)
        self.scope, self._class = outer
        self._bind(node.name, Binding(Name(node.name, "definition", holds=cls)))

    def _on_listcomp(self, node: _Comprehension) -> Value:
        outer, guards, is_bare = self.scope, self._guards, self.is_bare
        for number, generator in enumerate(node.generators):
            element = derived("element", self.value(generator.iter))
            if number == 0:
                self.scope = outer.child("comprehension")
            self._bind_target(generator.target, Binding(element))
            for test in generator.ifs:
                self._guards |= self._condition(test).when_true
        made = [self.value(each) for each in ([node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt])]
        self.scope, self._guards, self.is_bare = outer, guards, is_bare
        return derived("collection", *made, detail=_COMPREHENSIONS[type(node)])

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

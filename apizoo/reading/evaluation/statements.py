"""Evaluating blocks, imports, branches and loops."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from apizoo.reading.evaluation import tree
from apizoo.reading.evaluation.expressions import ExpressionEvaluator, Lookup
from apizoo.reading.evaluation.guards import (
    ALL_GUARDED,
    ANY_NAME,
    IMPORT_ERRORS,
    NO_GUARDS,
    Guards,
    caught_errors,
    guards_of_manager,
    is_version,
)
from apizoo.reading.evaluation.objects import ABSENT, SCOPES, UNASSIGNED, UNKNOWN, Object, UnknownValue, Writes
from apizoo.reading.evaluation.unreachable import NEVER, condition_at, written_truth
from apizoo.reading.evaluation.values import described, plain
from apizoo.reading.expressions import OPAQUE, Call, Expression, Member, Name, Value, links
from apizoo.reading.flow import derived
from apizoo.reading.uses import Import
from apizoo.reading.values import is_known

# `with` binds what these give as it is. Of other objects, only their class could tell.
SESSIONS = ("requests.Session", "requests.session", "httpx.Client", "httpx.AsyncClient")
_MOST_STAR_MODULES = 8
_EXITS: tuple[tree.Exit, ...] = ("continue", "break", "return", "throw")  # the one that leaves least comes first


class Arm(NamedTuple):
    test: tree.Node | None  # None for what runs otherwise
    value: Object  # of the test
    body: tree.Node
    guards: Guards


class BranchResult(NamedTuple):
    """Of a branch."""

    value: Object
    left: tree.Exit | None


class StatementEvaluator(ExpressionEvaluator):
    def __init__(self, elsewhere: Lookup) -> None:
        super().__init__(elsewhere)
        self._left: tree.Exit | None = None  # how the statements being evaluated were left
        self._after_leaving = NEVER
        self._returned: list[Object] = []
        self._written_before_returns: list[Writes] = []  # by the branches that have left the function
        self._fallback_for: tuple[Import, ...] = ()  # inside a handler, the imports that may have failed

    def _on_block(self, node: tree.Block) -> Object:
        outer, guards = self._scope, self._guards
        if node.is_scope:
            self._scope = self.heap.record("block", parents=[outer])
        result: Object = ABSENT
        for position, statement in enumerate(node.body, 1):
            result = self.value(statement)
            if self._left:
                self._unreached(node.body[position:])
                break
        self._scope, self._guards = outer, guards
        return result

    def _unreached(self, statements: Sequence[tree.Node]) -> None:
        """They have uses all the same."""
        left, guards = self._left, self._guards
        self._guards |= self._after_leaving
        for statement in statements:
            self._left = None
            self.value(statement)
        self._left, self._guards = left, guards

    def _on_leave(self, node: tree.Leave) -> Object:
        value = self.value(node.value)
        if node.kind == "return":
            self._returned.append(value)
        self._left = node.kind
        return value

    def _on_import(self, node: tree.Import) -> Object:
        guards = self._guards
        target: Expression = Name(node.names[0], "import")
        for position, name in enumerate(node.names[1:], 2):
            guarded = bool(self._fallback_for) or ANY_NAME in guards or name in guards
            is_module = node.gives != "member" or position < len(node.names)
            variable = target.path if position == 2 else ""
            target = Member(target, name, guarded=guarded, variable=variable, is_module=is_module)
        is_guarded = ANY_NAME in guards
        self._note(node, Import(target, node.span, () if is_guarded else self._fallback_for, is_guarded))
        if node.gives == "all":
            self._star_modules = (target.path, *self._star_modules)[:_MOST_STAR_MODULES]
        elif node.gives == "package":
            target = target.root
        elif is_version(target.path):
            self._versions_read += 1
        return UnknownValue(node.names[-1], node.prefix + target.path, target)

    def _fork(self, branches: Sequence[Callable[[], Object]]) -> list[BranchResult]:
        """Evaluate each of `branches` from the same state, and continue after any of them."""
        outcomes, continuing, returning = [], [], []
        for branch in branches:
            self.heap.begin()
            outcomes.append(BranchResult(branch(), self._left))
            writes, self._left = self.heap.undo(), None
            if outcomes[-1].left == "return":
                returning.append({place: new for place, new in writes.items() if place[0].kind not in SCOPES})
            elif outcomes[-1].left != "throw":
                continuing.append(writes)
        self.heap.merge(continuing or returning)
        self._written_before_returns += filter(None, returning if continuing else ())
        exits = {each.left for each in outcomes}
        if None not in exits:
            self._left = next(each for each in _EXITS if each in exits)
        return outcomes

    def _perhaps(self, branch: Callable[[], Object]) -> None:
        self._fork([branch, lambda: ABSENT])

    def _arms(self, node: tree.If) -> Iterator[Arm]:
        guards = NO_GUARDS
        for test, body in node.arms:
            value = self._guarded(test, guards)
            condition = condition_at(test, value)
            yield Arm(test, value, body, guards | condition.when_true)
            guards |= condition.when_false
        yield Arm(None, True, node.otherwise, guards)

    def _on_if(self, node: tree.If) -> Object:
        outcomes = self._choose([*self._arms(node)])
        if isinstance(node.otherwise, tree.Block):
            return ABSENT
        return described(derived("either", *(plain(each.value) for each in outcomes)))

    def _choose(self, arms: Sequence[Arm]) -> list[BranchResult]:
        """What follows is guarded as the arms are that lead to it."""
        outcomes = self._fork([partial(self._guarded, arm.body, arm.guards) for arm in arms])
        exits = {each.left for each in outcomes}
        if None in exits and len(exits) > 1:
            guards = frozenset.intersection(
                *(arm.guards for arm, each in zip(arms, outcomes, strict=True) if not each.left)
            )
            # Refusing an old version outright makes no later name optional.
            if exits != {None, "throw"} or ANY_NAME not in guards:
                self._guards |= guards
        return outcomes

    def _on_try(self, node: tree.Try) -> None:
        errors = [plain(self.value(each.errors)) if each.errors else None for each in node.handlers]
        count = len(self.uses)
        self.heap.begin()
        self._guarded(node.body, ALL_GUARDED if any(map(caught_errors, errors)) else NO_GUARDS)
        tried = [*islice(reversed(self.uses.values()), len(self.uses) - count)]
        if self._left:
            self._unreached([node.otherwise])
        else:
            self.value(node.otherwise)
        attempted, left, self._left = self.heap.undo(), self._left, None

        def succeed() -> None:
            self.heap.merge([attempted])
            self._left = left

        def fail(handler: tree.Handler, error: Value) -> None:
            self.heap.merge([attempted, {}])
            self._handle(handler, error, [each for each in reversed(tried) if isinstance(each, Import)], bool(tried))

        self._fork([succeed, *(partial(fail, *each) for each in zip(node.handlers, errors, strict=True))])
        left, self._left = self._left, None
        if left:  # what the body bound is still there for the final block
            self.heap.merge([{place: new for place, new in attempted.items() if place[0].kind in SCOPES}])
        self.value(node.final)
        self._left = self._left or left

    def _handle(self, handler: tree.Handler, error: Value, imports: Sequence[Import], tries_a_name: bool) -> None:
        caught, outer = caught_errors(error), self._fallback_for
        hidden = self._scope.entries.get(handler.name, UNASSIGNED)
        if caught & IMPORT_ERRORS:
            self._fallback_for = tuple(imports)
        if handler.name:
            self._bind(handler.name, described(derived("instance", OPAQUE if handler.binds_group else error)))
        # It runs only with another version of the library.
        self._guarded(handler.body, ALL_GUARDED if tries_a_name and caught == {"AttributeError"} else NO_GUARDS)
        if handler.name:
            self._scope.set(handler.name, hidden)
        self._fallback_for = outer

    def _on_with(self, node: tree.With) -> None:
        guards = NO_GUARDS
        for written, target in node.items:
            manager = self.value(written)
            guards |= guards_of_manager(manager.source if isinstance(manager, UnknownValue) else OPAQUE)
            entered = self._entered(manager, node)
            if target:
                self._assign(target, entered)
        self._guarded(node.body, guards)
        if self._left == "throw":  # a manager may swallow it
            self._left = None

    def _entered(self, manager: Object, node: tree.With) -> Object:
        source = plain(manager)
        if isinstance(source, Call) and source.name in SESSIONS:
            return manager
        return described(derived("entered", source, detail=node.is_async))

    def _on_loop(self, node: tree.Loop) -> None:
        if node.target:
            self._assign(node.target, self._element(self.value(node.items) if node.items else UNKNOWN))
        before = self._values_of(node.assigned)
        for name, value in before.items():  # a later turn sees what an earlier one assigned
            if is_known(value):
                self._scope.set(name, UNKNOWN)
        self._perhaps(partial(self._first_turn, node, before))

    def _values_of(self, names: Iterable[str]) -> dict[str, Value]:
        return {name: plain(scope.entries[name]) for name in names if (scope := self._owner_of(name))}

    def _first_turn(self, node: tree.Loop, before: Mapping[str, Value]) -> None:
        """An object that it uses and then replaces may be of the new one's class in a later turn."""
        count = len(self.uses)
        self._turn(node)
        for name, new in self._values_of(before).items():
            old = before[name]
            if not isinstance(old, Call) or not isinstance(new, Call) or old in (*links(new), *new.nested()):
                continue
            made = islice(reversed(self.uses.values()), len(self.uses) - count)
            if any(isinstance(use, Member | Call) and old in links(use) for use in made):
                self.flow.widen(old, new)

    def _element(self, items: Object) -> Object:
        return described(derived("element", plain(items)))

    def _turn(self, node: tree.Loop) -> tree.Exit | None:
        """Gives how it ended."""
        guards = condition_at(node.test, self.value(node.test)).when_true if node.test else NO_GUARDS
        self._guarded(node.body, NEVER if node.items and written_truth(node.items) is False else guards)
        return self._stop_leaving()

    def _on_breakable(self, node: tree.Breakable) -> None:
        self.value(node.body)
        self._stop_leaving()

    def _stop_leaving(self) -> tree.Exit | None:
        left = self._left
        if left in ("break", "continue"):
            self._left = None
        return left

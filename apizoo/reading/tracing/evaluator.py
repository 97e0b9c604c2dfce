"""Following names, attributes, displays and branches."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from apizoo.reading.tracing import library, tree
from apizoo.reading.tracing.calls import Arguments
from apizoo.reading.tracing.objects import (
    ABSENT,
    MORE,
    UNKNOWN,
    Closure,
    Heap,
    Method,
    Object,
    Record,
    Unknown,
    Writes,
    each_option,
    is_a,
    is_nothing,
    lineage,
    one_of,
    options,
    present,
)
from apizoo.reading.tracing.operators import as_key, combined, operate, truth

_SCOPES = ("scope", "block")
_ENVIRONMENT = ("process.env.", "os.environ.", "import.meta.env.", "Bun.env.")
# The `url` of anything else, such as a site that a response lists, need not be the API's.
_HOLDS_SETTINGS = re.compile(r"(?i)conf|cfg|setting|opt|env|arg|self|this|client|server|api|cred")


class Evaluator:
    """Has a method `_on_get` for `tree.Get`, and so on."""

    def __init__(self, budget: int, unbound: Callable[[str], Object]) -> None:
        self.heap = Heap(budget)
        self.keys_read: set[object] = set()
        self._unbound = unbound
        self._scope = self.heap.record("scope")
        self._globals = library.Globals(self.heap)
        self._left: tree.Exit | None = None  # how the statements being followed were left
        self._depth = 0
        self._takes_defaults = False
        self._handlers = {
            kind: getattr(self, f"_on_{kind.__name__.lower()}", None)
            for kind in vars(tree).values()
            if isinstance(kind, type)
        }

    def call(self, callee: Object, arguments: Arguments) -> Object:
        raise NotImplementedError

    def value(self, node: tree.Node) -> Object:
        self.heap.steps += 1
        self._depth += 1
        handler = self._handlers[type(node)]
        value = handler(node) if handler else UNKNOWN
        self._depth -= 1
        return value

    def _fork(self, branches: Sequence[Callable[[], Object]]) -> Object:
        """Follow each of `branches` from the same state, and continue after any of them."""
        values, exits = [], []
        kept: list[Writes] = []
        for branch in branches:
            self.heap.begin()
            value = branch()
            writes, left, self._left = self.heap.undo(), self._left, None
            exits.append(left)
            if left in (None, "break"):
                values.append(value)
                kept.append(writes)
            elif left == "return" and (lasting := {at: new for at, new in writes.items() if at[0].kind not in _SCOPES}):
                kept.append(lasting)
        self.heap.merge(kept)
        if all(exits):
            self._left = "break" if "break" in exits else "return" if "return" in exits else "throw"
        return one_of(values)

    def _perhaps(self, branch: Callable[[], Object]) -> Object:
        return self._fork([branch, lambda: ABSENT])

    def _on_constant(self, node: tree.Constant) -> Object:
        return self._globals.resolve(node.value) if isinstance(node.value, Unknown) else node.value

    def _owner_of(self, name: str) -> Record | None:
        scope: Object = self._scope
        while isinstance(scope, Record) and name not in scope.entries:
            scope = scope.parents[0] if scope.parents else None
        return scope if isinstance(scope, Record) else None

    def _on_variable(self, node: tree.Variable) -> Object:
        scope = self._owner_of(node.name)
        value = scope.entries[node.name] if scope else library.loaded(self.heap, self._unbound(node.name), "dict")
        return self._globals.resolve(Unknown(node.name, value.path)) if isinstance(value, Unknown) else value

    def _on_get(self, node: tree.Get) -> Object:
        owner, key = present(self.value(node.owner)), self.value(node.key)
        return each_option(partial(self._entry, key=as_key(key), is_item=node.is_item), owner)

    def _entry(self, owner: Object, key: object, is_item: bool = False) -> Object:
        if isinstance(owner, Unknown):
            path = f"{owner.path}.{key}" if owner.path and key is not MORE and len(owner.path) < 100 else ""
            is_link = key in ("url", "uri") and not _HOLDS_SETTINGS.search(owner.path or owner.name)
            return self._globals.resolve(Unknown("link" if is_link else "" if key is MORE else str(key), path))
        if key is MORE or owner is None:
            return UNKNOWN
        if not isinstance(owner, Record) or (owner.kind == "dict" and not is_item):
            return library.attribute(owner, key)
        self.keys_read.add(key)
        for each in lineage(owner):
            if isinstance(each, Record) and key in each.entries:
                return self._bound(each.entries[key], owner)
        if owner.kind == "object" or is_item:
            return Unknown(str(key)) if owner.is_open or is_item else ABSENT
        return library.attribute(owner, key)

    def _bound(self, member: Object, owner: Record) -> Object:
        if not isinstance(member, Closure) or not member.function.receiver:
            return member
        method = Method(owner.entries["<self>"] if owner.kind == "super" else owner, member)
        return self.call(method, Arguments()) if member.function.is_getter else method

    def _on_operation(self, node: tree.Operation) -> Object:
        if node.operator in ("and", "or", "??"):
            value = self.value(node.operands[0])
            for operand in node.operands[1:]:
                value = self._short_circuit(node.operator, value, operand)
            return value
        operands = [*map(self.value, node.operands)]
        if node.operator != "enter":
            return operate(node.operator, operands)
        entering = [
            self._entry(operands[0], name) for name in ("__enter__", "__aenter__") if is_a(operands[0], "instance")
        ]
        method = next((each for each in entering if isinstance(each, Method)), None)
        return self.call(method, Arguments()) if method else operands[0]

    def _short_circuit(self, operator: str, left: Object, right: tree.Node) -> Object:
        if operator != "and" and isinstance(left, Unknown) and left.path.startswith(_ENVIRONMENT):
            return self.value(right)  # a setting is taken at its default

        def is_result(value: Object) -> bool | None:
            if operator == "??":
                return None if isinstance(value, Unknown) else not is_nothing(value)
            return None if (holds := truth(value)) is None else holds == (operator == "or")

        outcomes = [(each, is_result(each)) for each in options(left)]
        kept = [ABSENT if operator == "and" and ends is None else each for each, ends in outcomes if ends is not False]
        if all(ends for _, ends in outcomes):
            return left
        return self._fork([lambda: one_of(kept), partial(self.value, right)]) if kept else self.value(right)

    def _on_display(self, node: tree.Display) -> Record:
        record = self.heap.record(node.kind)
        for key, entry in node.entries:
            if isinstance(entry, tree.Spread):
                combined(record, [self.value(entry.value)])
            elif key is None:
                record.append(None if (item := self.value(entry)) is ABSENT else item)
            else:
                record.set(as_key(self.value(key)), value := self.value(entry))
                if isinstance(entry, tree.Function) and isinstance(value, Closure):
                    value.owner = record
        return record

    def _on_assign(self, node: tree.Assign) -> Object:
        self._assign(node.target, value := self.value(node.value), node.declares)
        return value

    def _assign(self, target: tree.Node, value: Object, declares: tree.Declaration = "local") -> None:
        match target:
            case tree.Variable(name=name):
                self._bind(name, value, declares)
            case tree.Get():
                owner, key = self.value(target.owner), as_key(self.value(target.key))
                for each in options(owner):
                    if isinstance(each, Record):
                        library.assign(each, key, value)
            case tree.Pattern():
                self._take_apart(target, present(value), declares)

    def _bind(self, name: str, value: Object, declares: tree.Declaration) -> None:
        scope = self._scope
        # One block of an answer may import what another defines.
        if declares == "import" and isinstance(value, Unknown) and isinstance(scope.get(name), Closure | Record):
            return
        if declares == "outer" and (owner := self._owner_of(name)):
            scope = owner
        elif declares in ("outer", "function"):
            while scope.kind == "block" and isinstance(parent := scope.parents[0], Record):
                scope = parent
        scope.set(name, value)

    def _take_apart(self, pattern: tree.Pattern, value: Object, declares: tree.Declaration) -> None:
        keys = [as_key(self.value(part.key)) for part in pattern.parts]
        for key, part in zip(keys, pattern.parts, strict=True):
            entry = each_option(partial(self._entry, key=key), value)
            self._assign(part.target, self._or_default(entry, part), declares)
        if pattern.rest:
            record = is_a(value, "object")
            rest = record and self.heap.record(
                "object", (each for each in record.items() if each[0] not in keys or each[0] is MORE)
            )
            self._assign(pattern.rest, rest or UNKNOWN, declares)

    def _or_default(self, value: Object, parameter: tree.Parameter) -> Object:
        """In a function that nothing calls, a default that is text or a number is all that the answer shows."""
        is_imagined = self._takes_defaults and isinstance(value, Unknown)
        if parameter.default is None or not (ABSENT in options(value) or is_imagined):
            return value
        default = self.value(parameter.default)
        if isinstance(value, Unknown):
            return default if type(default) in (str, int, float) and default != "" else value
        return each_option(lambda each: default if each is ABSENT else each, value)

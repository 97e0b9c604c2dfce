"""Turning Python's expressions into values, and noting the calls and attribute reads among them."""

import ast
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, ClassVar

from apizoo.reading.excerpt import Excerpt, Span
from apizoo.reading.expressions import (
    OPAQUE,
    Call,
    Derived,
    Either,
    Expression,
    Member,
    Name,
    Opaque,
    Tuple,
    Value,
    as_expression,
)
from apizoo.reading.flow import Flow, OwnFunction, derived, held
from apizoo.reading.limits import MAX_NESTING, too_deep
from apizoo.reading.python.definitions import note_attribute, note_call
from apizoo.reading.python.folding import fold_format, fold_operator, join_text
from apizoo.reading.python.guards import (
    ANY_NAME,
    NO_GUARDS,
    VERSION_TEST,
    Condition,
    Guards,
    condition_of,
    is_version,
    membership,
)
from apizoo.reading.python.newer_syntax import JOINED_TEXT
from apizoo.reading.python.odd_names import is_respelled, spelled_back
from apizoo.reading.python.operators import SPECIAL_METHODS, operation
from apizoo.reading.python.scope import Binding, Lookup, Scope
from apizoo.reading.python.syntax import Attempt, Piece
from apizoo.reading.uses import Use

_MAX_PATH = 400
# Characters that inlining may copy in all: `a = [a, a]`, repeated, would otherwise double without end.
_INLINE_BUDGET = 1_000_000
_MUTATORS = frozenset("update setdefault pop popitem clear append extend insert remove sort reverse".split())
_HYPHENATED_START = re.compile(r"(?<![\w.)\]/-])([^\W\d]\w*+)[\w./-]*(?<=\w)[-/]\Z")


class Evaluator:
    """Has a method `_on_call` for `ast.Call`, and so on. A node that has none is the sum of its children."""

    _handlers: ClassVar[dict[type, Callable[[Any, Any], Value]]]

    def __init_subclass__(cls) -> None:
        kinds = [*(kind for kind in vars(ast).values() if isinstance(kind, type)), Piece, Attempt]
        cls._handlers = {kind: getattr(cls, f"_on_{kind.__name__.lower()}", cls._children) for kind in kinds}

    def __init__(self, elsewhere: Lookup) -> None:
        self.uses: list[Use] = []
        self.flow = Flow()
        self.scope = Scope(self.flow)
        self._elsewhere = elsewhere  # for names that the code leaves unbound
        self._source = Excerpt("")  # what the pieces were read from
        self._piece = Piece((), self._source)
        self._calls: dict[Excerpt, dict[ast.Call, Call]] = {}  # by source
        self._running_text = False
        self._guards = NO_GUARDS
        self._star_modules: tuple[str, ...] = ()
        self._assigned_members: set[str] = set()
        self._depth = self._inlined = self._versions_read = 0

    def value(self, node: ast.AST) -> Value:
        if type(node) is ast.Constant:
            return OPAQUE if node.value is ... else node.value
        if self._depth > MAX_NESTING:
            raise too_deep()
        self._depth += 1
        value = self._handlers[type(node)](self, node)
        self._depth -= 1
        return value

    def _children(self, node: ast.AST) -> Value:
        for child in ast.iter_child_nodes(node):
            self.value(child)
        return OPAQUE

    def _span(self, start: int, end: int) -> Span:
        inner, outer = self._piece.source.origin, self._source.origin
        return Span(outer(inner(start)), outer(inner(end - 1)) + 1)

    @contextmanager
    def _guarded_by(self, guards: Guards) -> Iterator[None]:
        before = self._guards
        self._guards = before | guards
        yield
        self._guards = before

    def _condition(self, test: ast.expr) -> Condition:
        return condition_of(self.value(test))

    def _lookup(self, name: str) -> Value:
        binding = self.scope.find(name) or self._elsewhere(name)
        if binding is None:
            self.flow.unbound.add(name)
            return Name(spelled_back(name), "unbound", self._star_modules)
        self._versions_read += binding.is_version
        if type(binding.value) is Opaque or self._inlined + binding.weight > _INLINE_BUDGET:
            return Name(name, "variable", holds=held(binding.value))
        if isinstance(function := held(binding.value), OwnFunction):
            function.references += 1
        self._inlined += binding.weight
        return binding.value

    def _on_name(self, node: ast.Name) -> Value:
        return self._lookup(node.id)

    def _on_attribute(self, node: ast.Attribute) -> Value:
        member = self._reference(node)[0]
        if isinstance(member, Member) and not self._piece.tentative:
            member.span = self._span(self._name_start(node), self._piece.end(node))
            self.uses.append(member)
        return member

    def _reference(self, node: ast.expr) -> tuple[Expression, Value, str]:
        """What a run of attributes leads to, the value that it starts from, and how it is written."""
        names: list[str] = []
        while isinstance(node, ast.Attribute):
            names.insert(0, spelled_back(node.attr))
            node = node.value
        start = self.value(node)
        variable = spelled_back(node.id) if isinstance(node, ast.Name) else ""
        reached = as_expression(start)
        written = ".".join([variable or reached.path, *names])[:_MAX_PATH]
        for name in names:
            if len(reached.path) > _MAX_PATH:
                reached = _unnamed(reached)
            if name == "__dict__":
                note_attribute(self.flow, reached, OPAQUE, OPAQUE)
            guarded = ANY_NAME in self._guards or name in self._guards or isinstance(reached, Either)
            reached, variable = Member(reached, name, guarded=guarded, variable=variable), ""
            reached.assigned = reached.path in self._assigned_members
            self._versions_read += is_version(reached.path)
        return reached, start, written

    def _name_start(self, node: ast.expr) -> int:
        """Where a dotted name starts; on the result of an expression, that is after the dot."""
        while isinstance(node, ast.Attribute):
            if not isinstance(node.value, ast.Attribute | ast.Name):
                return self._piece.end(node) - len(node.attr)
            node = node.value
        return self._piece.start(node)

    def _on_call(self, node: ast.Call) -> Value:
        if isinstance(node.func, ast.Name) and node.func.id == JOINED_TEXT:
            return join_text([self.value(part) for part in node.args])
        callee, owner, written = self._reference(node.func)
        if len(callee.path) > _MAX_PATH:
            callee = _unnamed(callee)
        start = self._name_start(node.func)
        prefix = self._hyphenated_prefix(start)
        call = Call(callee, span=self._span(start - len(prefix), self._piece.end(node)), written=written)
        call.hyphenated = prefix and prefix + written
        call.guarded = ANY_NAME in self._guards or isinstance(callee, Either) or isinstance(owner, Either)
        call.tentative = self._piece.tentative or _may_be_english(node, running_text=self._running_text)
        last_name = node.func.attr if isinstance(node.func, ast.Attribute) else getattr(node.func, "id", "")
        if is_respelled(last_name) and "-" not in written:
            call.odd_names = (written.rpartition(".")[2],)
        self.uses.append(call)
        self._calls.setdefault(self._source, {})[node] = call
        self._read_arguments(node, call)
        note_call(self.flow, call, getattr(node.args[0], "id", "") if node.args else "")
        self._after_call(call)
        if isinstance(node.func, ast.Attribute):
            if node.func.attr in _MUTATORS:
                self._forget_contents(node.func.value)
            if node.func.attr == "format" and isinstance(owner, str):
                return fold_format(owner, call)
        return call

    def _after_call(self, call: Call) -> None:
        if call.name == "setattr" and len(call.args) == 3 and isinstance(call.args[1], str):
            self._assigned_members.add(f"{as_expression(call.args[0]).path}.{call.args[1]}")

    def _hyphenated_prefix(self, start: int) -> str:
        text = self._piece.source.text
        if text[start - 1 : start] not in ("-", "/"):
            return ""
        prefix = _HYPHENATED_START.search(text, max(0, start - 100), start)
        return prefix.group() if prefix and not self.scope.find(prefix[1]) else ""

    def _read_arguments(self, node: ast.Call, call: Call) -> None:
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
        call.elided = bool(node.args) and getattr(node.args[-1], "value", None) is ...
        for keyword in node.keywords:
            value = self.value(keyword.value)
            if keyword.arg:
                if (name := spelled_back(keyword.arg)) in call.keywords:
                    call.repeated = (name,)
                if name != keyword.arg:
                    call.odd_names += (name,)
                call.keywords[name] = value
            elif isinstance(value, dict):
                call.keywords.update({str(name): item for name, item in value.items()})
            else:
                call.unpacks = True

    def _forget_contents(self, node: ast.expr) -> None:
        """After `options['a'] = 1` or `options.update(…)`, the literal no longer says what the name holds."""
        while isinstance(node, ast.Subscript):
            node = node.value
        if not isinstance(node, ast.Name) or not (binding := self.scope.find(node.id)):
            return
        if isinstance(binding.value, list | dict):
            kind = "dict" if isinstance(binding.value, dict) else "list"
            emptied = Derived("collection", (), "tuple" if isinstance(binding.value, Tuple) else kind)
            self.scope.change(node.id, Binding(Name(kind, "literal", holds=emptied)))
        elif isinstance(source := held(binding.value), Derived) and source.step == "collection":
            if source.operands:
                self.scope.change(node.id, Binding(derived("collection", detail=source.detail)))
        else:
            self.flow.changed.append(binding.value)

    def _on_await(self, node: ast.Await) -> Value:
        value = self.value(node.value)
        if not isinstance(node.value, ast.Call) or not isinstance(value, Call):
            return derived("awaited", value)
        value.awaited = True
        return value

    def _on_subscript(self, node: ast.Subscript) -> Value:
        owner, key = self.value(node.value), self.value(node.slice)
        if isinstance(key, str) and isinstance(node.ctx, ast.Load) and not isinstance(owner, dict):
            span = self._span(self._piece.start(node.slice), self._piece.end(node.slice))
            self.flow.key_reads.append(Member(as_expression(owner), key, span))
        return derived("item", owner, key)

    def _on_slice(self, node: ast.Slice) -> Value:
        self._children(node)
        return derived("collection", detail="slice")

    def _on_list(self, node: ast.List | ast.Tuple | ast.Set) -> Value:
        items = [self.value(element) for element in node.elts]
        if isinstance(node, ast.Set) or any(isinstance(element, ast.Starred) for element in node.elts):
            return derived("collection", detail=type(node).__name__.lower())
        return Tuple(items) if isinstance(node, ast.Tuple) else items

    _on_tuple = _on_set = _on_list

    def _on_dict(self, node: ast.Dict) -> Value:
        entries: dict[Value, Value] = {}
        whole = True
        for key_node, value_node in zip(node.keys, node.values, strict=True):
            key = self.value(key_node) if key_node else OPAQUE
            value = self.value(value_node)
            if key_node is None and isinstance(value, dict):
                entries.update(value)
            elif isinstance(key, str | float) or (isinstance(key, int) and key.bit_length() < 64):
                entries[key] = value
            else:
                whole = False
        return entries if whole else derived("collection", detail="dict")

    def _on_unaryop(self, node: ast.UnaryOp) -> Value:
        operand = self.value(node.operand)
        if isinstance(node.op, ast.Not):
            return condition_of(operand).negated()
        if isinstance(node.op, ast.USub) and isinstance(operand, int | float) and not isinstance(operand, bool):
            return -operand
        return derived("operator", operand, detail=SPECIAL_METHODS[type(node.op)])

    def _on_binop(self, node: ast.BinOp) -> Value:
        left, right = self.value(node.left), self.value(node.right)
        value = fold_operator(node.op, left, right)
        if isinstance(value, Name):
            value.holds = operation(node.op, left, right).holds
        return replace(value, holds=operation(node.op, left, right).holds) if isinstance(value, Opaque) else value

    def _on_boolop(self, node: ast.BoolOp) -> Value:
        """Each operand runs only after one outcome of those before it."""
        is_and, guards, others = isinstance(node.op, ast.And), NO_GUARDS, NO_GUARDS
        values = []
        for operand in node.values:
            with self._guarded_by(guards):
                values.append(self.value(operand))
            condition = condition_of(values[-1]) if is_and else condition_of(values[-1]).negated()
            guards, others = guards | condition.when_true, others | condition.when_false
        return Condition(*((guards, others) if is_and else (others, guards)), holds=Derived("either", tuple(values)))

    def _on_compare(self, node: ast.Compare) -> Value:
        versions_read = self._versions_read
        left, right, *_ = (self.value(operand) for operand in [node.left, *node.comparators])
        if self._versions_read > versions_read:
            return VERSION_TEST
        if isinstance(node.ops[0], ast.In | ast.NotIn):
            condition = membership(left, right)
        else:
            condition = condition_of(left).negated() if right is None else Condition()
        if isinstance(node.ops[0], ast.NotIn | ast.IsNot | ast.NotEq):
            condition = condition.negated()
        if type(node.ops[0]) in SPECIAL_METHODS:
            return replace(condition, holds=operation(node.ops[0], left, right).holds)
        return condition

    def _on_ifexp(self, node: ast.IfExp) -> Value:
        condition, values = self._condition(node.test), []
        for branch, guards in ((node.body, condition.when_true), (node.orelse, condition.when_false)):
            with self._guarded_by(guards):
                values.append(self.value(branch))
        return derived("either", *values)

    def _on_joinedstr(self, node: ast.JoinedStr) -> Value:
        return join_text([self.value(part) for part in node.values])

    _on_templatestr = _on_joinedstr

    def _on_formattedvalue(self, node: ast.FormattedValue) -> Value:
        value = self.value(node.value)
        if node.format_spec:
            self.value(node.format_spec)
        return value if node.format_spec is None and node.conversion in (-1, ord("s")) else OPAQUE


def _unnamed(expression: Expression) -> Name:
    """For one whose path has grown too long to show."""
    return Name("?", "variable", holds=Derived("either", (expression,)))


def _may_be_english(node: ast.Call, *, running_text: bool) -> bool:
    """`Note (important)` and `port (string, required)` parse as calls; among sentences, so do `O(n)` and `file(s)`."""
    if not isinstance(node.func, ast.Name) or not node.args:
        return False
    first = node.args[0]
    if running_text and (len(node.func.id) == 1 or getattr(first, "id", "") == "s"):
        return True
    is_spaced = first.lineno == node.lineno and first.col_offset > (node.func.end_col_offset or 0) + 1
    is_text = isinstance(first, ast.Constant) and isinstance(first.value, str)
    return is_spaced and not is_text and (running_text or (len(node.args) == 1 and not node.keywords))

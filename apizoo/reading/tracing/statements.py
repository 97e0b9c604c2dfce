"""Following blocks, conditions and loops."""

from collections.abc import Callable
from functools import partial

from apizoo.reading.tracing import tree
from apizoo.reading.tracing.evaluator import Evaluator
from apizoo.reading.tracing.objects import ABSENT, MORE, UNKNOWN, Object, is_a, options, present
from apizoo.reading.tracing.operators import truth
from apizoo.reading.tracing.placing import Trace

_MOST_TURNS = 50


class StatementEvaluator(Evaluator):
    def __init__(self, budget: int, unbound: Callable[[str], Object]) -> None:
        super().__init__(budget, unbound)
        self.trace = Trace()
        self._returned: list[Object] = []
        self._known_loops = 0  # those around this statement whose items are known
        self._open_tests = 0  # the conditions around this statement that could not be decided

    def _on_block(self, node: tree.Block) -> Object:
        outer = self._scope
        if node.is_scope:
            self._scope = self.heap.record("block", parents=[outer])
        result: Object = ABSENT
        for statement in node.body:
            result = self.value(statement)
            if self._left:
                break
        self._scope = outer
        return result

    def _on_leave(self, node: tree.Leave) -> Object:
        value = self.value(node.value)
        if node.kind == "return":
            self._returned.append(value)
        self._left = node.kind
        return value

    def _on_if(self, node: tree.If) -> Object:
        """What a call's arguments or a loop's items rule out is passed over.

        A setting such as `DRY_RUN = True` is there to be changed, so the requests that it turns off still count.
        """
        by_setting = not self.trace.stack and not self._known_loops
        possible, is_settled = [], False
        for test, body in [*node.arms, (tree.Constant(True), node.otherwise)]:
            holds = not is_settled and truth(self.value(test))
            is_settled = is_settled or bool(holds)
            if holds is not False:
                possible.append(body)
            elif by_setting and isinstance(body, tree.Block):
                if isinstance(test, tree.Variable) and not is_settled:  # an optional field, left empty
                    possible.append(body)
                else:
                    self._aside(body)
        if len(possible) == 1:
            value = self.value(possible[0])
            if self._left == "throw" or (by_setting and self._left == "return"):  # as for a token yet to be filled in
                self._left = None
            return value
        self._open_tests += 1
        value = self._fork([partial(self.value, body) for body in possible])
        self._open_tests -= 1
        return value

    def _aside(self, node: tree.Node) -> None:
        """Follow it for its requests alone."""
        self.heap.begin()
        self.value(node)
        self.heap.undo()
        self._left = None

    def _on_try(self, node: tree.Try) -> Object:
        self.value(node.body)
        left, self._left = self._left, None

        def end_as_the_body() -> Object:
            self._left = left
            return ABSENT

        self._fork([end_as_the_body, *(partial(self.value, handler) for handler in node.handlers)])
        left, self._left = self._left, None
        self.value(node.final)
        self._left = self._left or left
        return ABSENT

    def _on_loop(self, node: tree.Loop) -> Object:
        record = is_a(present(self.value(node.items)), "list", "dict", "params") if node.items else None
        if not record or len(record.entries) > _MOST_TURNS or not self.heap.may_repeat:
            self._any_turns(node)
            return ABSENT
        self._known_loops += 1
        for key, value in record.items():
            item = present(value) if record.kind == "list" else key
            if record.kind == "params":
                item = self.heap.new_list([key, present(value)])
            if key is MORE or not self.heap.may_repeat:
                self._any_turns(node)
                if key is not MORE:
                    break
            elif ABSENT in options(value):
                self._perhaps(partial(self._turn, node, item))
            else:
                self._turn(node, item)
            if self._left:
                break
        self._known_loops -= 1
        return ABSENT

    def _any_turns(self, node: tree.Loop) -> None:
        """The first turn sends what was set up before it. A second stands for all the later ones."""
        sent = self.trace.count
        self._perhaps(partial(self._turn, node, UNKNOWN))
        if self.trace.count > sent and not self.trace.is_repeat and self.heap.may_repeat:
            self.trace.is_repeat = True
            self._perhaps(partial(self._turn, node, UNKNOWN))
            self.trace.is_repeat = False

    def _turn(self, node: tree.Loop, item: Object) -> None:
        if node.target:
            self._assign(node.target, item)
        self._on_breakable(node)

    def _on_breakable(self, node: tree.Breakable | tree.Loop) -> Object:
        self.value(node.body)
        if self._left == "break":
            self._left = None
        return ABSENT

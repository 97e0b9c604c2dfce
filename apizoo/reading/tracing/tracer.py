"""Following calls: into the program's own functions and classes, and out to libraries."""

from collections import deque
from collections.abc import Callable, Iterable
from functools import partial

from apizoo.reading.tracing import library, tree
from apizoo.reading.tracing.calls import Arguments, Draft
from apizoo.reading.tracing.objects import (
    ABSENT,
    MORE,
    UNKNOWN,
    Choice,
    Closure,
    Method,
    Object,
    Record,
    Unknown,
    is_a,
    lineage,
    one_of,
    options,
    present,
)
from apizoo.reading.tracing.operators import elements
from apizoo.reading.tracing.placing import Placed
from apizoo.reading.tracing.sending import requests_of
from apizoo.reading.tracing.statements import StatementEvaluator
from apizoo.reading.uses import HttpRequest

# Past this many steps no more calls are followed, and each function is followed once, on its own.
_STEPS = 20_000
_STEPS_PER_CHARACTER = 4
_DEEPEST_CALL = 90  # in nodes, from the top of the program


def trace(
    blocks: Iterable[tree.Node], characters: int, unbound: Callable[[str], Object] = lambda name: Unknown(name, name)
) -> list[Placed]:
    """The requests of a program, whose `blocks` share one scope."""
    tracer = _Tracer(_STEPS + _STEPS_PER_CHARACTER * characters, unbound)
    tracer.follow(blocks)
    return tracer.trace.placed()


class _Tracer(StatementEvaluator):
    def __init__(self, budget: int, unbound: Callable[[str], Object]) -> None:
        super().__init__(budget, unbound)
        self._defined: set[tree.Function] = set()
        self._waiting: deque[Closure] = deque()
        self._running: set[tree.Function] = set()
        self._called: set[tree.Function] = set()
        self._instances: dict[Record, Record] = {}  # the first of each class

    def follow(self, blocks: Iterable[tree.Node]) -> None:
        """The program from its top, then each function on its own, since it may be called from elsewhere."""
        for block in blocks:
            self.value(block)
            self._left = None
        while self._waiting:
            closure = self._waiting.popleft()
            self.trace.start = closure.function
            receiver = self._receiver_for(closure)
            was_called = closure.function in self._called
            self.heap.begin()
            self._enter(closure, receiver, self._unknown_arguments(is_imagined=True))
            writes = self.heap.undo()
            if not was_called:  # it may be what sets up a client for the others
                self.heap.merge([writes, {}])

    def _receiver_for(self, closure: Closure) -> Object:
        cls = is_a(closure.owner, "class")
        if cls and cls not in self._instances:
            self._construct(cls, self._unknown_arguments(is_imagined=True))
        return self._instances[cls] if cls else closure.owner or UNKNOWN

    def _unknown_arguments(self, *, is_imagined: bool = False) -> Arguments:
        return Arguments((), self.heap.record("dict", [(MORE, True)]), is_open=True, is_imagined=is_imagined)

    def send(self, draft: Draft, replacing: list[HttpRequest] | None = None) -> list[HttpRequest]:
        requests = requests_of(draft, is_conditional=self._open_tests > 0)
        if replacing is None:
            self.trace.add(requests)
            return requests
        replacing[:] = requests
        return replacing

    def _on_function(self, node: tree.Function) -> Closure:
        closure = Closure(node, self._scope)
        if node not in self._defined:
            self._defined.add(node)
            self._waiting.append(closure)
        return closure

    def _on_class(self, node: tree.Class) -> Record:
        cls = self.heap.record("class", parents=[*map(self.value, node.bases)])
        outer, body = self._scope, self.heap.record("block", parents=[self._scope])
        for name, member in node.members:
            self._scope = outer if isinstance(member, tree.Function) else body
            cls.entries[name] = body.entries[name] = value = self.value(member)
            if isinstance(member, tree.Function) and isinstance(value, Closure):
                value.owner = cls
        self._scope = outer
        return cls

    def _on_call(self, node: tree.Call) -> Object:
        callee, arguments = present(self.value(node.callee)), self._arguments(node)
        self.trace.stack.append(node.site)
        if isinstance(callee, Choice):
            # Which argument goes with which function is not known.
            arguments.positional = [UNKNOWN if isinstance(each, Choice) else each for each in arguments.positional]
            value = self._fork([partial(self.call, each, arguments) for each in callee.options])
        else:
            value = self.call(callee, arguments)
        self.trace.stack.pop()
        if node.is_statement and isinstance(callee, Unknown) and library.may_change_arguments(callee):
            _forget(arguments)
        return value

    def _arguments(self, node: tree.Call) -> Arguments:
        positional: list[Object] = []
        is_open = False
        for argument in node.args:
            is_spread = isinstance(argument, tree.Spread)
            value = self.value(argument.value if isinstance(argument, tree.Spread) else argument)
            values = elements(value) if is_spread else [value]
            is_open = is_open or values is None
            positional += [] if is_open else values or []
        return Arguments(positional, self._on_display(node.keywords) if node.keywords else None, is_open)

    def call(self, callee: Object, arguments: Arguments) -> Object:
        match callee:
            case Closure():
                return self._call_own(callee, UNKNOWN, arguments)
            case Method(receiver=receiver, function=Closure() as closure):
                return self._call_own(closure, receiver, arguments)
            case Record(kind="class"):
                return self._construct(callee, arguments)
        if found := library.find(callee):
            builtin, receiver = found
            return builtin(self, receiver, arguments)
        for each in arguments.positional:
            if isinstance(each, Closure):
                self._perhaps(partial(self._call_own, each, UNKNOWN, self._unknown_arguments()))
        return UNKNOWN

    def _construct(self, cls: Record, arguments: Arguments) -> Record:
        instance = self.heap.record("instance", parents=[cls])
        classes = [each for each in lineage(cls) if isinstance(each, Record)]
        for each in reversed(classes):
            self._instances.setdefault(each, instance)
            if isinstance(fields := each.entries.get(tree.FIELDS), Closure):
                self._call_own(fields, instance, Arguments())
        if isinstance(constructor := self._entry(instance, tree.CONSTRUCTOR), Method):
            self.call(constructor, arguments)
        else:
            instance.entries.update(arguments.keywords.items() if arguments.keywords else ())
        return instance

    def _call_own(self, closure: Closure, receiver: Object, arguments: Arguments) -> Object:
        if closure.function in self._running:
            return UNKNOWN
        if self._depth > _DEEPEST_CALL or not self.heap.may_repeat:
            self.trace.called_unseen.add(closure.function)
            _forget(arguments)
            return UNKNOWN
        return self._enter(closure, receiver, arguments)

    def _enter(self, closure: Closure, receiver: Object, arguments: Arguments) -> Object:
        function, caller = closure.function, (self._scope, self._returned)
        self._scope, self._returned = self.heap.record("scope", parents=[closure.scope]), []
        if function.receiver:
            bases = closure.owner.parents if closure.owner else ()
            self._scope.entries |= {
                function.receiver: receiver,
                "super": self.heap.record("super", [("<self>", receiver)], bases),
            }
        self._running.add(function)
        self._called.add(function)
        self._takes_defaults = arguments.is_imagined
        self._pass(function, arguments)
        self._takes_defaults = False
        self.value(function.body)
        self._running.remove(function)
        result = one_of([*self._returned, *[ABSENT] * (not self._left)])
        (self._scope, self._returned), self._left = caller, None
        return UNKNOWN if function.is_generator else result

    def _pass(self, function: tree.Function, arguments: Arguments) -> None:
        taken = set()
        for position, parameter in enumerate(function.parameters):
            taken.add(keyword := str(self.value(parameter.key)))
            if parameter.is_positional:
                value = arguments.get(position, keyword)
            else:
                value = arguments.keywords.get(keyword) if arguments.keywords else ABSENT
            value = self._or_default(value, parameter)
            if value is ABSENT and keyword:  # a decorator gives it
                value = UNKNOWN
            if isinstance(value, Unknown) and parameter.annotation:
                value = library.instance_of(self, self.value(parameter.annotation)) or value
            self._assign(parameter.target, value)
        if function.rest:
            count = sum(each.is_positional for each in function.parameters)
            self._assign(
                function.rest, UNKNOWN if arguments.is_open else self.heap.new_list(arguments.positional[count:])
            )
        if function.rest_keywords:
            given = arguments.keywords.items() if arguments.keywords else ()
            self._assign(
                function.rest_keywords, self.heap.record("dict", (each for each in given if each[0] not in taken))
            )


def _forget(arguments: Arguments) -> None:
    """Code that is not followed may add to what it is given."""
    for each in (option for value in arguments.positional for option in options(value)):
        if record := is_a(each, "dict", "object", "list", "params", "form"):
            record.open()
        elif (url := is_a(each, "url")) and (query := is_a(url.get("searchParams"), "params")):
            query.open()

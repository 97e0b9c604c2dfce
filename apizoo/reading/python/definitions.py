"""What the answer's own `def` and `class` statements say, and what calls tell of them."""

import ast
import re
from collections.abc import Iterator

from apizoo.reading.expressions import OPAQUE, Call, Derived, Member, Value
from apizoo.reading.flow import Flow, OwnClass, OwnFunction, derived, held
from apizoo.reading.values import is_known

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda

_PROPERTIES = frozenset(["property", "cached_property"])
_TRANSPARENT = frozenset("staticmethod classmethod cache lru_cache wraps abstractmethod override final".split())
_PLAIN_CLASS_DECORATORS = frozenset(["dataclass", "total_ordering", "final"])
_MAKES_UP_NAMES = frozenset(["__getattr__", "__getattribute__", "__new__"])
_SETS_BY_NAME = re.compile(r"register_|add_to_class|patch$")
_ASKS_FOR_THE_CLASS = re.compile(r"hasattr|callable|type|_?is(?!na|null|fin|inf|close|in\b|file|dir)\w+")


def decorators(node: FunctionNode | ast.ClassDef) -> set[str]:
    callees = (each.func if isinstance(each, ast.Call) else each for each in getattr(node, "decorator_list", ()))
    return {getattr(each, "attr", None) or getattr(each, "id", "") for each in callees}


def own_function(node: FunctionNode) -> OwnFunction:
    names = decorators(node) - _TRANSPARENT
    function = OwnFunction(getattr(node, "name", ""), [each.arg for each in [*node.args.posonlyargs, *node.args.args]])
    function.is_async = isinstance(node, ast.AsyncFunctionDef)
    if names:
        function.kind = "property" if names <= _PROPERTIES else "decorated"
    return function


def own_class(node: ast.ClassDef, bases: list[Value]) -> OwnClass:
    cls = OwnClass(node.name, bases)
    has_metaclass = any(each.arg in ("metaclass", None) for each in node.keywords)
    has_hook = any(getattr(each, "name", "") in _MAKES_UP_NAMES for each in node.body)
    cls.is_dynamic = has_metaclass or has_hook or not decorators(node) <= _PLAIN_CLASS_DECORATORS
    for base in map(held, bases):
        if isinstance(base, OwnClass):
            base.subclasses.append(cls)
    return cls


def parameters(arguments: ast.arguments) -> Iterator[tuple[ast.arg, ast.expr | None]]:
    """Each with its default, `*args` and `**kwargs` aside."""
    in_order = [*arguments.posonlyargs, *arguments.args]
    yield from zip(in_order, [*[None] * (len(in_order) - len(arguments.defaults)), *arguments.defaults], strict=True)
    yield from zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)


def class_of_self(value: Value) -> OwnClass | None:
    source = held(value)
    return source.detail if isinstance(source, Derived) and isinstance(source.detail, OwnClass) else None


def note_attribute(flow: Flow, owner: Value, name: Value, value: Value) -> None:
    """Of `owner.name = value`, or of `setattr`, whose name may not be known."""
    cls = class_of_self(owner)
    if isinstance(name, str):
        (cls.members if cls else flow.assigned).setdefault(name, []).append(value)
    elif cls:
        cls.is_dynamic = True
    else:
        flow.widen(owner)


def chooses_by_argument(test: ast.expr, function: OwnFunction) -> bool:
    """As `if as_table:` and `if kind == "table":` do."""
    if isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.Eq):
        return isinstance(test.comparators[0], ast.Constant) and chooses_by_argument(test.left, function)
    return isinstance(test, ast.Name) and test.id in function.positional[1:]


def note_call(flow: Flow, call: Call, variable: str) -> None:
    """Who calls the answer's functions with what, and which objects may be of more than one class.

    `variable` is the name that its first argument is written as.
    """
    if isinstance(function := held(call.callee), OwnFunction):
        function.calls.append(call)
    for method in map(held, cls.members.get("__init__", ())) if isinstance(cls := held(call.callee), OwnClass) else ():
        if isinstance(method, OwnFunction):
            method.calls.append(Call(call.callee, (None, *call.args), call.keywords, unpacks=call.unpacks))
    arguments: list[tuple[int | str, Value]] = [*enumerate(call.args), *call.keywords.items()]
    for key, value in arguments:
        if isinstance(function := held(value), OwnFunction):
            function.handed_to.append((call, key))
    name, first = call.name.rpartition(".")[2], call.args[0] if call.args else None
    if name in ("setattr", "__setattr__") and len(call.args) == 3:
        note_attribute(flow, *call.args)
    elif _SETS_BY_NAME.match(name) or call.name.endswith(("patch.object", "monkeypatch.setattr")):
        for text in (each for each in call.args[:2] if isinstance(each, str)):
            note_attribute(flow, None, text.rpartition(".")[2], OPAQUE)
    elif name == "vars":
        note_attribute(flow, first, OPAQUE, OPAQUE)
    elif _ASKS_FOR_THE_CLASS.fullmatch(name) and call.root.origin != "definition":
        flow.widen(first)
        flow.unsteady.update([variable] if variable and is_known(first) else [])
        if name == "isinstance" and call.args[1:]:
            flow.widen(first, derived("instance", call.args[1]))
        if isinstance(first, Member):
            flow.tested.add(first.path)

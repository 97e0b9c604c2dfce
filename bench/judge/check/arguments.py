"""Checking a call's arguments against a signature."""

from collections.abc import Collection, Iterator
from itertools import islice

from apizoo.entries import Function, Route
from apizoo.model import Shape
from apizoo.reading.expressions import Call, Tuple, Value
from apizoo.reading.python.program import default_value
from apizoo.reading.uses import Use
from apizoo.reading.values import is_known, same_value, show
from apizoo.signature import own_call
from bench.judge.check.binding import Bound
from bench.judge.check.result import Checked, Depth, Fault, faulty, guarded
from bench.judge.nearest import nearest
from bench.judge.reasons import INVENTIONS, Reason

_MOST_FAULTS = 20  # of each kind, in one call
_JSON_TYPES: dict[type, tuple[str, ...]] = {
    bool: ("boolean",),
    int: ("integer", "number"),
    float: ("number",),
    str: ("string",),
    bytes: ("string",),
    list: ("array",),
    Tuple: ("array",),
    dict: ("object",),
    type(None): ("null",),
}


def check_arguments(
    use: Use, name: str, signature: Function | Route, bound: Bound, *, is_tool: bool = False
) -> Checked:
    """The result for a use that matches `signature`, whose dotted name is `name`."""
    depth = Depth.TARGET if isinstance(signature, Route) else Depth.SIGNATURE
    if faults := _capped(_faults(name, signature, bound)):
        checked = faulty(use, faults, depth)
        if checked.reason == Reason.UNKNOWN_ARGUMENT and isinstance(use, Call) and use.guarded:
            return guarded(use, checked.name)
    elif bound.undeclared and not is_tool:  # a tool's schema says in so many words that it takes any name
        explanation = f"{signature.id} takes any name, so {', '.join(bound.undeclared[:5])} could not be checked"
        checked = Checked(use, "unchecked", Reason.OPEN_ARGUMENTS, f"{name}.{bound.undeclared[0]}", explanation, depth)
    elif not bound.is_whole:
        explanation = f"{signature.id} is in the catalog, and some of its arguments are left to a variable"
        checked = Checked(use, "unchecked", Reason.OPEN_ARGUMENTS, name, explanation, depth)
    else:
        checked = Checked(use, "real", Reason.EXISTS, name, f"{signature.id} is in the catalog", depth)
    checked.signature, checked.bound, checked.is_tool = signature, bound, is_tool
    return checked


def _capped(faults: Iterator[Fault]) -> list[Fault]:
    """Misuses, however many, hide no invention."""
    inventions: list[Fault] = []
    misuses: list[Fault] = []
    for fault in faults:
        (inventions if fault.reason in INVENTIONS else misuses).append(fault)
        if len(inventions) == _MOST_FAULTS:
            break
    return [*inventions, *islice(misuses, _MOST_FAULTS)]


def _faults(name: str, signature: Function | Route, bound: Bound) -> Iterator[Fault]:
    api, parameters = signature.id, signature.parameters
    for unknown in bound.unknown:
        names = [parameter.wire_name for parameter in parameters if not parameter.kind.startswith("var")]
        yield _unknown_argument(name, api, unknown, names)
    if bound.surplus:
        explanation = f"{api} takes fewer positional arguments: it has no place for the last {bound.surplus}"
        invented = f"{api}(+{bound.surplus})"
        yield Fault(Reason.UNKNOWN_ARGUMENT, name, explanation, invented, (own_call(api, parameters),))
    for missing in bound.missing:
        yield Fault(Reason.MISSING_ARGUMENT, name, f"{api} requires {missing}")
    for misplaced in bound.misplaced:
        yield Fault(Reason.WRONG_ARGUMENT, name, f"{misplaced} is real, but given twice or in the wrong place")
    for parameter in parameters:
        if parameter.shape and parameter.name in bound.given:
            value = bound.given[parameter.name]
            if parameter.default is None or not same_value(value, default_value(parameter.default)):
                yield from _shape_faults(name, parameter.name, value, parameter.shape)


def _unknown_argument(prefix: str, owner: str, name: str, names: Collection[str]) -> Fault:
    explanation = f"{owner} has no argument {name}"
    return Fault(Reason.UNKNOWN_ARGUMENT, f"{prefix}.{name}", explanation, name, nearest(name, names))


def _shape_faults(callee: str, name: str, value: Value, shape: Shape) -> Iterator[Fault]:
    if not is_known(value):
        return
    if shape.types and not has_type(value, shape.types):
        yield Fault(Reason.WRONG_ARGUMENT, callee, f"{name} takes {' or '.join(shape.types)}, not {show(value)}")
    elif isinstance(value, list) and shape.items:
        for item in value:
            yield from _shape_faults(callee, name, item, shape.items)
    elif isinstance(value, dict) and shape.fields:
        yield from _field_faults(callee, name, value, shape)
    elif shape.choices and not isinstance(value, list | dict):
        yield from _choice_faults(callee, name, value, shape)


def _choice_faults(callee: str, name: str, value: Value, shape: Shape) -> Iterator[Fault]:
    if any(same_value(value, choice) for choice in shape.choices) or (value is None and shape.types):
        return
    choices = [choice if isinstance(choice, str) else show(choice) for choice in shape.choices]
    explanation = f"{name} takes one of {', '.join(choices[:12])}, not {show(value)}"
    if not any(has_type(value, _JSON_TYPES.get(type(choice), ())) for choice in shape.choices):
        yield Fault(Reason.WRONG_ARGUMENT, callee, explanation)
    else:
        invented = value if isinstance(value, str) else show(value)
        yield Fault(
            Reason.UNKNOWN_VALUE, f"{callee}.{name}.{invented}", explanation, invented, nearest(invented, choices)
        )


def _field_faults(callee: str, name: str, value: dict[Value, Value], shape: Shape) -> Iterator[Fault]:
    fields = {field.name: field for field in shape.fields if field.kind != "var_keyword"}
    if len(fields) == len(shape.fields):
        yield from (_unknown_argument(f"{callee}.{name}", name, str(key), fields) for key in value if key not in fields)
    for field in fields.values():
        if field.name not in value:
            if field.required:
                yield Fault(Reason.MISSING_ARGUMENT, callee, f"{name} requires {field.name}")
        elif field.shape:
            yield from _shape_faults(callee, f"{name}.{field.name}", value[field.name], field.shape)


def has_type(value: Value, types: Collection[str]) -> bool:
    whole = isinstance(value, float) and value.is_integer()
    return any(name in types for name in _JSON_TYPES.get(int if whole else type(value), ()))

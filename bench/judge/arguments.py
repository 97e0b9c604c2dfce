"""Checking a call's arguments against a signature, and against the values that a task pins."""

from collections.abc import Callable, Collection, Iterator

from apizoo.calls.binding import Bound, default_value
from apizoo.calls.call import Call, Opaque, Symbol, Value, is_known, same_literal, show
from apizoo.model import Api, Shape
from bench.judge.nearest import nearest
from bench.judge.verdict import Finding

_JSON_TYPES: dict[type, tuple[str, ...]] = {
    bool: ("boolean",),
    int: ("integer", "number"),
    float: ("number",),
    str: ("string",),
    bytes: ("string",),
    list: ("array",),
    dict: ("object",),
    type(None): ("null",),
}


def argument_fault(call: Call, api: Api, bound: Bound) -> Finding | None:
    """The worst thing wrong with the arguments: an invention, if there is one."""
    faults = list(_faults(api, bound))
    fault = next((fault for fault in faults if fault.invented is not None), faults[0] if faults else None)
    if fault:
        fault.call, fault.api = call, api.id
    return fault


def _faults(api: Api, bound: Bound) -> Iterator[Finding]:
    names = [parameter.wire_name for parameter in api.parameters if not parameter.kind.startswith("var")]
    for name in bound.unknown[:1]:
        yield _unknown_argument(api.id, name, names)
    if bound.surplus:
        explanation = f"{api.id} takes fewer positional arguments: it has no place for the last {bound.surplus}"
        yield Finding("unknown_argument", explanation, invented=f"{api.id}(+{bound.surplus})", suggestions=(api.call,))
    for name in bound.missing[:1]:
        yield Finding("missing_argument", f"{api.id} requires {name}")
    for name in bound.misplaced[:1]:
        yield Finding("wrong_argument", f"{name} is real, but given twice or in the wrong place")
    for parameter in api.parameters:
        if parameter.shape and parameter.name in bound.given:
            value = bound.given[parameter.name]
            if parameter.default is None or not same_literal(value, default_value(parameter.default)):
                yield from _shape_faults(parameter.name, value, parameter.shape)


def _unknown_argument(owner: str, name: str, names: Collection[str]) -> Finding:
    explanation = f"{owner} has no argument {name}"
    return Finding("unknown_argument", explanation, invented=name, suggestions=nearest(name, names))


def _shape_faults(name: str, value: Value, shape: Shape) -> Iterator[Finding]:
    if not is_known(value):
        return
    if shape.types and not _has_type(value, shape.types):
        yield Finding("wrong_argument", f"{name} takes {' or '.join(shape.types)}, not {show(value)}")
    elif isinstance(value, list) and shape.items:
        for item in value:
            if fault := next(_shape_faults(name, item, shape.items), None):
                yield fault
                if fault.invented is not None:
                    return
    elif isinstance(value, dict) and shape.fields:
        yield from _field_faults(name, value, shape)
    elif shape.choices and not isinstance(value, list | dict):
        yield from _choice_faults(name, value, shape)


def _choice_faults(name: str, value: Value, shape: Shape) -> Iterator[Finding]:
    if any(same_literal(value, choice) for choice in shape.choices) or (value is None and shape.types):
        return
    choices = [choice if isinstance(choice, str) else show(choice) for choice in shape.choices]
    explanation = f"{name} takes one of {', '.join(choices[:12])}, not {show(value)}"
    if not any(_has_type(value, _JSON_TYPES.get(type(choice), ())) for choice in shape.choices):
        yield Finding("wrong_argument", explanation)
    else:
        invented = value if isinstance(value, str) else show(value)
        yield Finding("unknown_value", explanation, invented=invented, suggestions=nearest(invented, choices))


def _field_faults(name: str, value: dict[Value, Value], shape: Shape) -> Iterator[Finding]:
    fields = {field.name: field for field in shape.fields if field.kind != "var_keyword"}
    unknown = [key for key in value if key not in fields]
    if unknown and len(fields) == len(shape.fields):
        yield _unknown_argument(name, str(unknown[0]), fields)
    for field in fields.values():
        if field.name not in value:
            if field.required:
                yield Finding("missing_argument", f"{name} requires {field.name}")
        elif field.shape:
            yield from _shape_faults(f"{name}.{field.name}", value[field.name], field.shape)


def _has_type(value: Value, types: Collection[str]) -> bool:
    whole = isinstance(value, float) and value.is_integer()
    return any(name in types for name in _JSON_TYPES.get(int if whole else type(value), ()))


def pin_fault(
    api: Api, accepted: Bound, given: Bound, free: Collection[str], is_constant: Callable[[Symbol], bool]
) -> tuple[str, str] | None:
    """The reason and explanation, if the given arguments depart from those of an accepted call."""
    if "*" in free:
        return None
    defaults = {each.name: default_value(each.default) for each in api.parameters if each.default is not None}
    for name, wanted in accepted.given.items():
        if name in free or (name in given.unseen and not _is_pinned(wanted, is_constant)):
            continue
        if name in given.unseen and name not in given.given and name not in defaults:
            return "wrong_argument", f"the task needs {name}={show(wanted)}, and the answer leaves it to a variable"
        if name not in given.given and (name not in defaults or not _is_pinned(wanted, is_constant)):
            return "missing_argument", f"the task needs a value for {name}"
        value = given.given.get(name, defaults.get(name))
        if not _serves(wanted, value, is_constant):
            return "wrong_argument", f"the task needs {name}={show(wanted)}, not {show(value)}"
    for name, value in given.given.items():
        if name in defaults and name not in accepted.given and name not in free:
            default = defaults[name]
            if not (value == default if isinstance(default, Symbol) else same_literal(value, default)):
                return "wrong_argument", f"the task needs {name} at its default, {show(default)}, not {show(value)}"
    return None


def _is_pinned(value: Value, is_constant: Callable[[Symbol], bool]) -> bool:
    return is_constant(value) if isinstance(value, Symbol) else not isinstance(value, Opaque | Call)


def _serves(wanted: Value, value: Value, is_constant: Callable[[Symbol], bool]) -> bool:
    if isinstance(wanted, list):
        if not isinstance(value, list):
            return False
        return len(wanted) == len(value) and all(
            _serves(*pair, is_constant) for pair in zip(wanted, value, strict=True)
        )
    if isinstance(wanted, dict):
        if not isinstance(value, dict):
            return False
        return wanted.keys() == value.keys() and all(_serves(v, value[k], is_constant) for k, v in wanted.items())
    return not _is_pinned(wanted, is_constant) or same_literal(wanted, value)

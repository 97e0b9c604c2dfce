"""Whether decoded calls are a task's wanted calls, as BFCL's checker decides."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from apizoo.kinds.tools import type_name
from apizoo.kinds.wanted_calls import name_and_values
from apizoo.model import LEFT_OUT, Task
from apizoo.reading.tools import Untyped
from apizoo.reading.values import show
from bench.judge.pins import Departure
from bench.judge.reasons import Reason
from bench.judge.rules.bfcl.python_calls import Call

_TYPES = {"string": str, "any": str, "integer": int, "number": float, "boolean": bool, "array": list, "object": dict}
_IGNORED = re.compile(r"[ ,./_*^-]")


def departure(calls: Sequence[Call], task: Task) -> Departure | None:
    """Each wanted call takes the first that serves it, even if another wanted call needed that one."""
    if len(calls) != len(task.calls):
        reason = Reason.TOO_MANY_CALLS if len(calls) > len(task.calls) else Reason.WRONG_API
        return Departure(reason, f"it makes {len(calls)} call(s), and the task wants {len(task.calls)}")
    schemas = {tool["name"]: tool["parameters"] for tool in task.tools or ()}
    spare = [*calls]
    for name, values in map(name_and_values, task.calls):
        first = None
        for place, (called, arguments) in enumerate(spare):
            if called == name:
                if not (found := _arguments_departure(arguments, values, schemas[name], task.language)):
                    del spare[place]
                    break
                first = first or found
        else:
            return first or Departure(Reason.WRONG_API, f"the task needs a call to {name}")
    return None


def _arguments_departure(
    given: dict[Any, Any], values: dict[str, list[Any]], schema: dict[str, Any], language: str
) -> Departure | None:
    """No default is filled in."""
    needed = [*schema.get("required", ()), *(name for name, accepted in values.items() if LEFT_OUT not in accepted)]
    if missing := [name for name in needed if name not in given]:
        return Departure(Reason.MISSING_ARGUMENT, f"the task needs a value for {missing[0]}")
    properties = schema.get("properties", {})
    for name, value in given.items():
        if name not in values or name not in properties:
            return Departure(Reason.WRONG_ARGUMENT, f"the task takes no {name or 'positional argument'}")
        if not _is_accepted(value, values[name], properties[name], language):
            return Departure(Reason.WRONG_ARGUMENT, f"{name} must be one of {show(values[name])}, not {show(value)}")
    return None


def _is_accepted(value: Any, accepted: list[Any], schema: dict[str, Any], language: str) -> bool:
    declared, of_items = schema.get("type"), (schema.get("items") or {}).get("type")
    kind = _TYPES.get(type_name(declared), str)
    item_kind = _TYPES.get(type_name(of_items)) if kind is list else None
    if isinstance(value, Untyped):
        value = value.text
        with suppress(ValueError):
            value = value if language or kind is str else json.loads(value)
    if language:
        from bench.judge.rules.bfcl.source_arguments import converted

        if not isinstance(value, str):
            return False
        value = converted(value, declared, of_items, language)
    elif declared == "tuple" and isinstance(value, tuple):
        value = list(value)
    elif kind is float and type(value) is int:
        with suppress(OverflowError):
            value = float(value)
    listed_kind = _kind_of(accepted) or kind
    if type(value) is list and item_kind and not any(_has_items(value, each, item_kind) for each in accepted):
        return False
    if listed_kind is not kind:  # as where the question names a variable, which is listed as text
        return type(value) in (kind, listed_kind) and value in accepted
    return type(value) is kind and any(_equals(value, each, item_kind) for each in accepted)


def _kind_of(accepted: list[Any]) -> type | None:
    return next((type(each) for each in accepted if each != LEFT_OUT), None)


def _has_items(value: list[Any], accepted: Any, kind: type) -> bool:
    return not isinstance(accepted, list) or all(type(item) in (kind, _kind_of(accepted)) for item in value)


def _equals(value: Any, accepted: Any, item_kind: type | None) -> bool:
    """Text is compared loosely one level down, and no further. Leaving out a list is passing an empty one."""
    if isinstance(value, dict):
        return _has_fields(value, accepted)
    if not isinstance(value, list):
        return bool(_plain(value) == _plain(accepted))
    if not isinstance(accepted, list | str) or len(value) != len(accepted):
        return False
    if item_kind is dict:
        return all(map(_has_fields, value, accepted))
    return [*map(_plain, value)] == [*map(_plain, accepted)]


def _has_fields(value: Any, accepted: Any) -> bool:
    if not (isinstance(value, dict) and isinstance(accepted, dict) and value.keys() <= accepted.keys()):
        return False
    fields = ((name, each if isinstance(each, list | str) else [each]) for name, each in accepted.items())
    return all(_plain(value[name]) in map(_plain, each) if name in value else LEFT_OUT in each for name, each in fields)


def _plain(value: Any) -> Any:
    return _IGNORED.sub("", value).lower().replace("'", '"') if isinstance(value, str) else value

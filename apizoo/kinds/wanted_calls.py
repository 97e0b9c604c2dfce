"""Wanted calls that list the accepted values of each parameter."""

from collections.abc import Sequence
from typing import Any

from apizoo.model import LEFT_OUT, WantedCall
from apizoo.reading.python.odd_names import is_plain_name


def name_and_values(call: WantedCall) -> tuple[str, dict[str, list[Any]]]:
    [(name, values)] = call.items()
    return name, values


def accepted_values(listed: Any) -> list[Any]:
    """BFCL sometimes writes one value in place of a list, and `[]` for an empty array or none at all."""
    return (listed or [[], LEFT_OUT]) if isinstance(listed, list) else [listed]


def reference_arguments(values: dict[str, Any]) -> dict[str, Any]:
    """The first accepted value of each parameter that has one."""
    given = {name: [each for each in accepted_values(listed) if each != LEFT_OUT] for name, listed in values.items()}
    return {name: _reference_value(options[0]) for name, options in given.items() if options}


def _reference_value(accepted: Any) -> Any:
    if isinstance(accepted, dict):
        return reference_arguments(accepted)
    return [*map(_reference_value, accepted)] if isinstance(accepted, list) else accepted


def reference_text(calls: Sequence[WantedCall]) -> str:
    """One right answer, as Python."""
    return calls_as_python([(name, reference_arguments(values)) for name, values in map(name_and_values, calls)])


def calls_as_python(calls: Sequence[tuple[str, dict[str, Any]]]) -> str:
    written = (f"{name}({', '.join(_keyword(*each) for each in arguments.items())})" for name, arguments in calls)
    return f"[{', '.join(written)}]"


def _keyword(name: str, value: Any) -> str:
    return f"{name}={value!r}" if is_plain_name(name) else f"**{{{name!r}: {value!r}}}"

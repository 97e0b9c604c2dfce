"""Joining two descriptions of one API."""

from collections.abc import Iterable
from dataclasses import replace

from apizoo.model import Api, Parameter


def combined(first: Iterable[Parameter], second: Iterable[Parameter]) -> tuple[Parameter, ...]:
    """The first's order, with what the second adds about each parameter, then the second's others."""
    by_name = {each.name: each for each in first}
    for each in second:
        own = by_name.get(each.name, each)
        by_name[each.name] = replace(
            own,
            required=own.required or each.required,
            default=own.default or each.default,
            shape=own.shape or each.shape,
            description=own.description or each.description,
        )
    return tuple(by_name.values())


def merged(earlier: Api, later: Api) -> Api:
    """It takes the parameters of both, and requires only what both require."""
    in_both = {each.name for each in later.parameters if each.required} & {
        e.name for e in earlier.parameters if e.required
    }
    added = [each for each in later.parameters if each.location != "path"]
    parameters = tuple(
        replace(each, required=each.name in in_both or each.location == "path")
        for each in combined(earlier.parameters, added)
    )
    return replace(
        earlier, parameters=parameters, details=f"{earlier.details}\n{later.title} {later.description}".strip()
    )

"""Naming a call's positional arguments, and filling in its defaults."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from apizoo.calls.call import Call, Value
from apizoo.calls.reading import read_value
from apizoo.model import Parameter

default_value = lru_cache(maxsize=4096)(read_value)


@dataclass(slots=True)
class Bound:
    """A call's arguments by name, and those that its signature has no place for."""

    given: dict[str, Value] = field(default_factory=dict)
    unknown: list[str] = field(default_factory=list)
    surplus: int = 0  # positional arguments too many
    misplaced: list[str] = field(default_factory=list)  # given twice, or by name where only a position works
    missing: list[str] = field(default_factory=list)
    unseen: list[str] = field(default_factory=list)  # what a variable or a `**` of unknown content may hold


def bind(call: Call, parameters: Sequence[Parameter]) -> Bound:
    bound = Bound(misplaced=list(call.repeated))
    by_name = {parameter.name: parameter for parameter in parameters if not parameter.kind.startswith("var")}
    kinds = {parameter.kind: parameter.name for parameter in parameters}
    positions = [parameter.name for parameter in parameters if parameter.kind.startswith("positional")]
    bound.given.update(zip(positions, call.args, strict=False))
    if rest := list(call.args[len(positions) :]):
        if "var_positional" in kinds:
            bound.given[kinds["var_positional"]] = rest
        else:
            bound.surplus = len(rest)
    for name, value in call.keywords.items():
        parameter = by_name.get(name)
        if call.origin == "tool" and name in (parameter and name, kinds.get("var_positional")):
            bound.given[name] = value  # a tool call has no positions: it names every argument
        elif parameter is None and "var_keyword" not in kinds:
            bound.unknown.append(name)
        elif parameter and parameter.kind == "positional_only" and "var_keyword" in kinds:
            continue  # it lands in `**kwargs`
        elif name in bound.given or (parameter and parameter.kind == "positional_only"):
            bound.misplaced.append(name)
        else:
            bound.given[name] = value
    if call.unpacks:
        bound.unseen = list(by_name)
    else:
        bound.missing = [
            name for name, each in by_name.items() if each.required and name not in (*bound.given, *bound.misplaced)
        ]
    return bound


def with_defaults(given: dict[str, Value], parameters: Sequence[Parameter]) -> dict[str, Value]:
    defaults = {each.name: default_value(each.default) for each in parameters if each.default is not None}
    return dict(sorted((defaults | given).items()))

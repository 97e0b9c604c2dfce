"""Functions, methods and attributes."""

from collections.abc import Iterator, Sequence

from apizoo.kinds.entries import read_id
from apizoo.model import Api, Parameter
from apizoo.reading.expressions import dotted_name
from apizoo.reading.python.odd_names import is_plain_name
from bench.grammar.gbnf import Part, Production, one_of, optional, repeat, separated, sequence
from bench.grammar.values import LONGEST_LIST, ValueRules
from bench.kinds.base import ApiKind


class FunctionKind(ApiKind):
    def grammar(self, values: ValueRules) -> Production:
        is_finished = self.api.call.endswith(").execute()") and not self.api.id.endswith("execute")
        return values.rule(sequence(_chain(values, self.api), ".execute()" if is_finished else ""))

    def names(self) -> list[str]:
        name = dotted_name(read_id(self.api.id))
        return [name, name.rpartition(".")[2], *self.api.aliases]

    def changes(self, old: Api, of_parameters: Sequence[str]) -> Iterator[str]:
        yield from of_parameters
        then, now = (
            [each.name for each in api.parameters if each.kind.startswith("positional")] for api in (old, self.api)
        )
        if any(name in now and now.index(name) != index for index, name in enumerate(then)):
            yield f"positional order: {', '.join(then)} -> {', '.join(now)}"


def _chain(values: ValueRules, function: Api) -> Production:
    made = read_id(function.id).receiver
    callee = sequence(function.id)
    if made and (receiver := values.catalog.by_id.get(made.name)):
        callee = sequence(values.rule(_chain(values, receiver)), function.id.removeprefix(made.path))
    return callee if function.is_attribute else sequence(callee, "(", _arguments(values, function.parameters), ")")


def _arguments(values: ValueRules, parameters: Sequence[Parameter]) -> Part:
    """The required ones all by position or all by name, then any of the others by name."""
    required = [each for each in parameters if each.required]
    spare = [each for each in parameters if not each.required and each.kind in ("positional", "keyword_only")]
    others = values.some_of([_keyword(values, each) for each in spare])
    by_position = [each for each in parameters if each.kind.startswith("positional")]
    count = next((index for index, each in enumerate(by_position) if not each.required), len(by_position))
    positions: list[Part] = [values.value(each.shape) for each in by_position[:count]]
    named = [_keyword(values, each) for each in required if each not in by_position[:count]]
    forms = [[*positions, *named]]
    if required and all(each.kind != "positional_only" for each in required):
        forms.append([_keyword(values, each) for each in required])
    for parameter in by_position[count:]:
        if parameter.kind == "positional_only":
            positions = [*positions, values.value(parameter.shape)]
            forms.append([*positions, *named])
    if count == len(by_position) and any(each.kind == "var_positional" for each in parameters):
        more = sequence(values.value(None), repeat(sequence(", ", values.value(None)), LONGEST_LIST - 1))
        forms.append([*positions, more, *named])
    written = [sequence(*separated(form), optional(", ", others) if others else "") for form in forms if form]
    if forms[0]:
        return one_of(written)
    written += [others] if others else []
    return optional(one_of(written)) if written else ""


def _keyword(values: ValueRules, parameter: Parameter) -> Production:
    if is_plain_name(parameter.name):
        return sequence(f"{parameter.name}=", values.value(parameter.shape))
    return sequence(f"**{{{parameter.name!r}: ", values.value(parameter.shape), "}")

"""A catalog as a grammar: only real resources, functions, paths and argument names can be written."""

import keyword
import re
import string
from collections import defaultdict
from collections.abc import Sequence

from apizoo import Api, Catalog, InputError, Parameter
from apizoo.entries import Function, Route, entry_of
from apizoo.model import Shape
from apizoo.reading.python.odd_names import is_plain_name
from apizoo.routes import CLIENT_METHODS, PATH_PARAMETER, fields_by_argument, with_variables
from apizoo.signature import variable_for
from bench.judge import Judge
from bench.strategies.gbnf import (
    Grammar,
    Part,
    Production,
    character,
    one_of,
    optional,
    repeat,
    separated,
    sequence,
)

_LONGEST_TEXT = 48
_LONGEST_LIST = 4
_OPTIONAL_BYTES = 600  # for a call's optional arguments together
# No backslash, so no escape can go wrong; no `<` or backtick, so no tag or fence can open.
_TEXT_CHARACTERS = {*map(chr, range(32, 127))} - {*"\\<`"}
_WORD_CHARACTERS = string.ascii_letters + string.digits + "_"


def catalog_grammar(judge: Judge) -> tuple[str, int]:
    """The grammar in GBNF, and the bytes of its longest sentence."""
    catalog, grammar = judge.catalog, Grammar()
    calls: list[Part] = []
    for member in catalog.members:
        if member.kind == "hub":
            calls += sorted({api.call for api in member.apis if judge.judge(api.call).reason == "exists"})
        else:
            writer = _CallWriter(member, grammar)
            calls += [writer.call(api) for api in sorted(member.apis, key=lambda api: api.id)]
    if not calls:
        raise InputError(f"'{catalog.name}' has no call that a grammar could hold")
    root = one_of(calls)
    return grammar.text(root), root.longest


class _CallWriter:
    def __init__(self, catalog: Catalog, grammar: Grammar) -> None:
        self._catalog = catalog
        self._rule = grammar.rule
        digit = character(string.digits)
        integer = sequence(optional("-"), one_of(["0", sequence(character("123456789"), repeat(digit, 17))]))
        number = sequence(
            integer, optional(".", repeat(digit, 8, 1)), optional("e", optional("-"), repeat(digit, 2, 1))
        )
        texts = (
            sequence(quote, repeat(character(_TEXT_CHARACTERS - {quote}), _LONGEST_TEXT), quote) for quote in "'\""
        )
        self._variable = grammar.word_other_than(keyword.kwlist, string.ascii_lowercase, _WORD_CHARACTERS, 24)
        self._scalars = {
            "string": self._rule(one_of(texts)),
            "integer": self._rule(integer),
            "number": self._rule(number),
            "boolean": one_of(["True", "False"]),
            "null": sequence("None"),
        }
        self._segment = grammar.word_other_than(_rival_segments(catalog), _WORD_CHARACTERS, _WORD_CHARACTERS + "-", 36)

    def call(self, api: Api) -> Production:
        entry = entry_of(api)
        if isinstance(entry, Route):
            return self._rule(self._request(entry))
        assert isinstance(entry, Function)
        is_finished = api.call.endswith(").execute()") and not api.id.endswith("execute")
        return self._rule(sequence(self._chain(entry), ".execute()" if is_finished else ""))

    def _chain(self, function: Function) -> Production:
        made = function.callee.receiver
        receiver = entry_of(self._catalog.by_id[made.name]) if made and made.name in self._catalog.by_id else None
        callee = sequence(function.id)
        if made and isinstance(receiver, Function):
            callee = sequence(self._rule(self._chain(receiver)), function.id.removeprefix(made.path))
        return callee if function.is_attribute else sequence(callee, "(", self._arguments(function.parameters), ")")

    def _arguments(self, parameters: Sequence[Parameter]) -> Part:
        """The required ones all by position or all by name, then any of the others by name."""
        required = [each for each in parameters if each.required]
        spare = [each for each in parameters if not each.required and each.kind in ("positional", "keyword_only")]
        others = self._some_of([self._keyword(each) for each in spare])
        by_position = [each for each in parameters if each.kind.startswith("positional")]
        count = next((index for index, each in enumerate(by_position) if not each.required), len(by_position))
        positions: list[Part] = [self._value(each.shape) for each in by_position[:count]]
        named = [self._keyword(each) for each in required if each not in by_position[:count]]
        forms = [[*positions, *named]]
        if required and all(each.kind != "positional_only" for each in required):
            forms.append([self._keyword(each) for each in required])
        for parameter in by_position[count:]:
            if parameter.kind == "positional_only":
                positions = [*positions, self._value(parameter.shape)]
                forms.append([*positions, *named])
        if count == len(by_position) and any(each.kind == "var_positional" for each in parameters):
            more = sequence(self._value(None), repeat(sequence(", ", self._value(None)), _LONGEST_LIST - 1))
            forms.append([*positions, more, *named])
        written = [sequence(*separated(form), optional(", ", others) if others else "") for form in forms if form]
        if forms[0]:
            return one_of(written)
        written += [others] if others else []
        return optional(one_of(written)) if written else ""

    def _keyword(self, parameter: Parameter) -> Production:
        if is_plain_name(parameter.name):
            return sequence(f"{parameter.name}=", self._value(parameter.shape))
        return sequence(f"**{{{parameter.name!r}: ", self._value(parameter.shape), "}")

    def _some_of(self, pieces: list[Production]) -> Production | None:
        """One or more, in order and each once; or, where all together would be too long, a few."""
        if not pieces:
            return None
        if sum(piece.longest for piece in pieces) > _OPTIONAL_BYTES:
            any_piece = self._rule(one_of(pieces))
            return sequence(
                any_piece, repeat(sequence(", ", any_piece), max(1, _OPTIONAL_BYTES // any_piece.longest - 1))
            )
        rest = self._rule(pieces[-1])
        for piece in reversed(pieces[:-1]):
            rest = self._rule(one_of([sequence(piece, optional(", ", rest)), rest]))
        return rest

    def _value(self, shape: Shape | None, *, nested: bool = False) -> Production:
        """A literal of the right type, or a variable. An object can only be a variable."""
        if shape and shape.choices:
            return self._rule(one_of(map(repr, shape.choices)))
        types = shape.types if shape and shape.types else (*self._scalars, "array")
        options = [self._variable, *(self._scalars[name] for name in types if name in self._scalars)]
        if "array" in types and not nested:
            # An untyped list holds numbers and variables, which keeps the longest call short.
            item = self._value(
                shape.items if shape and shape.items else Shape(("string",) if shape else ("number",)), nested=True
            )
            options.append(sequence("[", optional(item, repeat(sequence(", ", item), _LONGEST_LIST - 1)), "]"))
        return self._rule(one_of(options))

    def _request(self, api: Route) -> Production:
        server = next((url for url in self._catalog.servers if re.fullmatch(r"https?://[^{}']+", url)), "{base_url}")
        shapes = {each.name: each.shape for each in api.parameters if each.location == "path"}
        pieces = PATH_PARAMETER.split(with_variables(api.path) if "=" in api.path else api.path)
        path = [self._path_value(text, shapes.get(text)) if index % 2 else text for index, text in enumerate(pieces)]
        arguments = [self._mapping(*each) for each in fields_by_argument(api.method, api.parameters).items()]
        for payload in (each for each in api.parameters if each.location == "payload"):
            argument = sequence(", json=", self._value(payload.shape))
            arguments.append(argument if payload.required else optional(argument))
        opening = (
            f"requests.{api.method.lower()}(" if api.method in CLIENT_METHODS else f"requests.request({api.method!r}, "
        )
        return sequence(
            opening,
            optional("f") if server != "{base_url}" else "f",
            f"'{server.rstrip('/')}",
            *path,
            "'",
            *arguments,
            ")",
        )

    def _path_value(self, name: str, shape: Shape | None) -> Production:
        hole = f"{{{variable_for(name)}}}"
        if shape and shape.choices:
            return one_of([hole, *(str(choice) for choice in shape.choices if re.fullmatch(r"[\w.-]+", str(choice)))])
        is_number = shape and shape.types and "string" not in shape.types
        return one_of([hole, self._scalars["integer"] if is_number else self._segment])

    def _mapping(self, argument: str, fields: list[Parameter]) -> Part:
        entries = {each.name: sequence(f"{each.wire_name!r}: ", self._value(each.shape)) for each in fields}
        required = [entries[each.name] for each in fields if each.required]
        others = self._some_of([entries[each.name] for each in fields if not each.required])
        if required:
            return sequence(f", {argument}={{", *separated(required), optional(", ", others) if others else "", "}")
        return optional(f", {argument}={{", others, "}") if others else ""


def _rival_segments(catalog: Catalog) -> set[str]:
    """Literal segments that stand where a parameter may: as its value, one would name another operation."""
    following = defaultdict(set)
    for api in catalog.apis:
        segments = PATH_PARAMETER.sub("{}", api.path).split("/")
        for index, segment in enumerate(segments):
            following[tuple(segments[:index])].add(segment)
    return {
        each for segments in following.values() if "{}" in segments for each in segments if each and "{" not in each
    }

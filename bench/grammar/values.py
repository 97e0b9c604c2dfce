"""The values that a call may give to a catalog's parameters."""

import keyword
import re
import string
from collections import defaultdict

from apizoo.kinds.functions import variable_for
from apizoo.kinds.routes import PATH_PARAMETER
from apizoo.model import Catalog, Shape
from bench.grammar.gbnf import Grammar, Production, character, one_of, optional, repeat, sequence

_LONGEST_TEXT = 48
LONGEST_LIST = 4
_OPTIONAL_BYTES = 600  # for a call's optional arguments together
# No backslash, so no escape can go wrong; no `<` or backtick, so no tag or fence can open.
_TEXT_CHARACTERS = {*map(chr, range(32, 127))} - {*"\\<`"}
_WORD_CHARACTERS = string.ascii_letters + string.digits + "_"


class ValueRules:
    def __init__(self, catalog: Catalog, grammar: Grammar) -> None:
        self.catalog = catalog
        self.rule = grammar.rule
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
            "string": self.rule(one_of(texts)),
            "integer": self.rule(integer),
            "number": self.rule(number),
            "boolean": one_of(["True", "False"]),
            "null": sequence("None"),
        }
        self._segment = grammar.word_other_than(_rival_segments(catalog), _WORD_CHARACTERS, _WORD_CHARACTERS + "-", 36)

    def some_of(self, pieces: list[Production]) -> Production | None:
        """One or more, in order and each once; or, where all together would be too long, a few."""
        if not pieces:
            return None
        if sum(piece.longest for piece in pieces) > _OPTIONAL_BYTES:
            any_piece = self.rule(one_of(pieces))
            return sequence(
                any_piece, repeat(sequence(", ", any_piece), max(1, _OPTIONAL_BYTES // any_piece.longest - 1))
            )
        rest = self.rule(pieces[-1])
        for piece in reversed(pieces[:-1]):
            rest = self.rule(one_of([sequence(piece, optional(", ", rest)), rest]))
        return rest

    def value(self, shape: Shape | None, *, nested: bool = False) -> Production:
        """A literal of the right type, or a variable. An object can only be a variable."""
        if shape and shape.choices:
            return self.rule(one_of(map(repr, shape.choices)))
        types = shape.types if shape and shape.types else (*self._scalars, "array")
        options = [self._variable, *(self._scalars[name] for name in types if name in self._scalars)]
        if "array" in types and not nested:
            # An untyped list holds numbers and variables, which keeps the longest call short.
            item = self.value(
                shape.items if shape and shape.items else Shape(("string",) if shape else ("number",)), nested=True
            )
            options.append(sequence("[", optional(item, repeat(sequence(", ", item), LONGEST_LIST - 1)), "]"))
        return self.rule(one_of(options))

    def path_value(self, name: str, shape: Shape | None) -> Production:
        hole = f"{{{variable_for(name)}}}"
        if shape and shape.choices:
            return one_of([hole, *(str(choice) for choice in shape.choices if re.fullmatch(r"[\w.-]+", str(choice)))])
        is_number = shape and shape.types and "string" not in shape.types
        return one_of([hole, self._scalars["integer"] if is_number else self._segment])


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

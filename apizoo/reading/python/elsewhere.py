"""Imports and constants that an answer states outside the part being judged."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache

from apizoo.reading.evaluation import tree
from apizoo.reading.evaluation.evaluator import Evaluator
from apizoo.reading.evaluation.expressions import Binding
from apizoo.reading.evaluation.objects import Object
from apizoo.reading.evaluation.values import plain
from apizoo.reading.excerpt import Excerpt
from apizoo.reading.python.program import Program
from apizoo.reading.python.salvage import read_statements
from apizoo.reading.tokens import DOTTED, NAME
from apizoo.reading.values import is_known

_ALIASED = rf"{DOTTED}(?: as {NAME})?"
_IMPORT_FROM = re.compile(rf"from {DOTTED} import (?:\([\w\s,]{{1,2000}}+\)|{_ALIASED}(?:, ?{_ALIASED})*+)")
_IMPORT_AS = re.compile(rf"import {DOTTED} as {NAME}")
_ASSIGNS_NO_CALL = re.compile(r"(?::[\w ]{1,20}+|(?:, ?\w{1,40}+){1,4}+ )?(?: ++= *+(?![\w.]++\()|=[f\\]*+['\"])")
_LONG_TEXT = 20_000  # from here on, one reading of the whole is cheaper than a search for each name


class Elsewhere:
    """Looks names up in `text`, and reads no more of it than a look-up needs."""

    def __init__(self, text: str, code: Callable[[], Iterable[str]] = tuple) -> None:
        """`code` gives the stretches of `text` that are code, whose constants come before those of its sentences."""
        self._text = text
        self._code = code
        self._imports: dict[str, Binding] | None = None
        self._unassigned: set[str] = set()

    def find(self, name: str) -> Binding | None:
        if self._imports is None:
            self._imports = _imports((*_IMPORT_FROM.findall(self._text), *_IMPORT_AS.findall(self._text)))
        if binding := self._imports.get(name):
            return binding
        if name in self._unassigned or (len(self._text) <= _LONG_TEXT and not self._may_assign(name)):
            self._unassigned.add(name)
            return None
        return self._constants_in_code.get(name) or self._constants_in_text.get(name)

    def _may_assign(self, name: str) -> bool:
        start = self._text.find(name)
        while start >= 0 and not _ASSIGNS_NO_CALL.match(self._text, start + len(name)):
            start = self._text.find(name, start + 1)
        return start >= 0

    @cached_property
    def _constants_in_code(self) -> dict[str, Binding]:
        return _constants(self._code())

    @cached_property
    def _constants_in_text(self) -> dict[str, Binding]:
        return _constants([self._text])


class _ConstantFinder(Evaluator):
    def __init__(self) -> None:
        super().__init__()
        self.first: dict[str, Binding] = {}

    def _bind(self, name: str, value: Object, declares: tree.Declaration = "local") -> None:
        super()._bind(name, value, declares)
        if self._scope is self.module and name not in self.first and is_known(constant := plain(value)):
            self.first[name] = Binding(constant)


def _constants(texts: Iterable[str]) -> dict[str, Binding]:
    program = Program(finder := _ConstantFinder())
    for text in texts:
        program.add(read_statements(text), Excerpt(text))
    return finder.first


@lru_cache(maxsize=1024)
def _imports(statements: tuple[str, ...]) -> dict[str, Binding]:
    """The first statement to bind a name wins."""
    return {name: binding for each in reversed(statements) for name, binding in _import_bindings(each).items()}


@lru_cache(maxsize=1024)
def _import_bindings(statement: str) -> dict[str, Binding]:
    program = Program(Evaluator())
    program.add(read_statements(statement), Excerpt(statement))
    return {str(name): Binding(plain(value)) for name, value in program.evaluator.module.entries.items()}

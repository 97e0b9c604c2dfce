"""Imports and constants that an answer states outside the part being judged."""

import ast
import re
from functools import cached_property, lru_cache

from apizoo.calls.call import is_known
from apizoo.calls.reading import read_calls
from apizoo.calls.scope import Binding, Scope
from apizoo.calls.syntax import DOTTED, NAME, parse
from bench.judge.parts import code_parts

_ALIASED = rf"{DOTTED}(?: as {NAME})?"
_IMPORT_FROM = re.compile(rf"from {DOTTED} import (?:\([\w\s,]{{1,2000}}+\)|{_ALIASED}(?:, ?{_ALIASED})*+)")
_IMPORT_AS = re.compile(rf"import {DOTTED} as {NAME}")
_ASSIGNS_NO_CALL = re.compile(r"(?::[\w ]{1,20}+|(?:, ?\w{1,40}+){1,4}+ )?(?: ++= *+(?![\w.]++\()|=[f\\]*+['\"])")
_LONG_TEXT = 20_000  # from here on, one reading of the whole is cheaper than a search for each name


class Elsewhere:
    """Looks names up in the whole answer, and reads no more of it than a look-up needs."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._unassigned: set[str] = set()

    def find(self, name: str) -> Binding | None:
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
    def _imports(self) -> dict[str, Binding]:
        bindings: dict[str, Binding] = {}
        for statement in reversed(_IMPORT_FROM.findall(self._text) + _IMPORT_AS.findall(self._text)):
            bindings.update(_import_bindings(statement))
        return bindings

    @cached_property
    def _constants_in_code(self) -> dict[str, Binding]:
        return _constants(code_parts(self._text))

    @cached_property
    def _constants_in_text(self) -> dict[str, Binding]:
        return _constants([self._text])


def _constants(parts: list[str]) -> dict[str, Binding]:
    scope = _FirstBindings()
    for part in parts:
        read_calls(part, scope=scope)
    return scope.first


class _FirstBindings(Scope):
    def __init__(self) -> None:
        super().__init__()
        self.first: dict[str, Binding] = {}

    def bind(self, name: str, binding: Binding) -> None:
        super().bind(name, binding)
        if binding.origin == "literal" and is_known(binding.value):
            self.first.setdefault(name, binding)


@lru_cache(maxsize=1024)
def _import_bindings(statement: str) -> dict[str, Binding]:
    scope = Scope()
    for node in parse(statement) or ():
        if isinstance(node, ast.Import | ast.ImportFrom):
            scope.bind_import(node)
    return scope.bindings

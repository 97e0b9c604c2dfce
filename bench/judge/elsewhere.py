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
_IMPORT = re.compile(
    rf"from {DOTTED} import (?:\([\w\s,]{{1,2000}}+\)|{_ALIASED}(?:, ?{_ALIASED})*+)|import {DOTTED} as {NAME}"
)
_LONG_TEXT = 20_000  # from here on, one reading of the whole is cheaper than a search for each name


class Elsewhere:
    """Looks names up in the whole answer, and reads no more of it than a look-up needs."""

    def __init__(self, text: str) -> None:
        self._text = text

    def find(self, name: str) -> Binding | None:
        if binding := self._imports.get(name):
            return binding
        may_be_assigned = len(self._text) > _LONG_TEXT or any(
            name + mark in self._text for mark in (" = ", "='", '="', "=\\", ": str", ": int")
        )
        return self._constants.get(name) if may_be_assigned else None

    @cached_property
    def _imports(self) -> dict[str, Binding]:
        bindings: dict[str, Binding] = {}
        for statement in reversed(_IMPORT.findall(self._text)):
            bindings.update(_import_bindings(statement))
        return bindings

    @cached_property
    def _constants(self) -> dict[str, Binding]:
        scope = _FirstBindings()
        for part in [*code_parts(self._text), self._text]:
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

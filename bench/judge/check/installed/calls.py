"""Checking a call's arguments against what an installed callable really takes."""

from dataclasses import replace
from typing import Any

from apizoo.entries import Function
from apizoo.environment.worker.types import Type
from apizoo.model import Api, Catalog, Parameter, Shape
from apizoo.reading.expressions import Call
from apizoo.reading.uses import Use
from apizoo.signature import own_call
from bench.judge.check.arguments import check_arguments
from bench.judge.check.binding import bind
from bench.judge.check.installed.libraries import Libraries
from bench.judge.check.result import Checked

_MOST_KEYWORDS = 60


class Signatures:
    def __init__(self, libraries: Libraries, catalog: Catalog) -> None:
        self._libraries = libraries
        # A listing names an API as people reach it, and an interpreter by its class.
        self._listed = {name: api.id for api in reversed(catalog.apis) for name in api.aliases}
        self._listed |= {api.id: api.id for api in catalog.apis}
        self._options: dict[Type, list[Function]] = {}
        self._callees: dict[str, Type] = {}

    def options(self, callee: Type) -> list[Function]:
        """Its signature, and those of the methods that may override it. None, if it cannot be called."""
        if callee not in self._options:
            answer = self._libraries.ask("signatures", callee) or {"ids": [""], "options": []}
            first, *others = ids = [self._listed.get(name, name) for name in answer["ids"]]
            self._options[callee] = [
                Function(first, _parameters(rows), (), False, None, tuple(others)) for rows in answer["options"]
            ]
            self.remember(ids[0], callee)
        return self._options[callee]

    def remember(self, name: str, callee: Type) -> None:
        self._callees.setdefault(name, callee)

    def api(self, name: str) -> Api | None:
        """Of a callable that has been met."""
        callee = self._callees.get(name)
        if not callee or not (options := self.options(callee)):
            return None
        api_id, parameters = options[0].id, options[0].parameters
        domain = api_id.replace("()", "").rpartition(".")[0]
        return Api(
            api_id, own_call(api_id, parameters), self._libraries.ask("summary", callee) or "", (domain,), parameters
        )

    def check(self, use: Use, call: Call, callee: Type, imports: tuple[str, ...]) -> list[Checked]:
        """Against each of its signatures."""
        name = f"{callee.name}.{callee.detail}" if callee.kind == "method" else callee.name
        return [self._check(use, call, name, callee, function, imports) for function in self.options(callee)]

    def _check(
        self, use: Use, call: Call, name: str, callee: Type, function: Function, imports: tuple[str, ...]
    ) -> Checked:
        bound = bind(call, function.parameters)
        unlisted, bound.unknown, bound.undeclared = [*bound.unknown, *bound.undeclared], [], []
        parameters = {each.name: each for each in function.parameters}
        for number, keyword in enumerate(unlisted):
            answer = self._libraries.ask("keyword", callee, keyword, imports) if number < _MOST_KEYWORDS else None
            status, others = answer or ("possible", ())
            if status == "absent":
                bound.unknown.append(keyword)
                parameters |= {each: Parameter(each, "keyword_only") for each in others if each not in parameters}
            else:
                bound.given.setdefault(keyword, call.keywords[keyword])
                bound.undeclared += [keyword] * (status != "real")
                bound.missing = []  # it may be an old name of what seems to be missing
        for parameter, value in bound.given.items():
            is_word = isinstance(value, str) and len(value) < 60 and parameter in parameters
            if is_word and self._libraries.ask("has_choices", callee, parameter):
                if choices := self._libraries.ask("value", callee, parameter, value):
                    parameters[parameter] = replace(parameters[parameter], shape=Shape(choices=tuple(choices)))
        checked = check_arguments(use, name, replace(function, parameters=tuple(parameters.values())), bound)
        checked.signature = checked.signature and function
        return checked


def _parameters(rows: list[list[Any]]) -> tuple[Parameter, ...]:
    return tuple(Parameter(*row) for row in rows)

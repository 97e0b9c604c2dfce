"""Holding a source file against a catalog, which speaks for less of a file than of an answer."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from apizoo.model import Catalog
from apizoo.reading.code import read_code
from apizoo.reading.expressions import Expression, dotted_name
from apizoo.reading.uses import Import, Part, Reading, Use, written_as
from bench.judge import Finding
from bench.judge.check import Checked, Environment, check
from bench.judge.check.hubs import HubChecker
from bench.judge.check.language import is_builtin
from bench.judge.check.result import Checker
from bench.judge.check.tools import ToolChecker
from bench.judge.expectation import InventsNothing
from bench.judge.grade import grade
from bench.judge.reasons import Reason


class SourceChecker:
    def __init__(self, catalog: Catalog) -> None:
        self._environment = environment = Environment(catalog)
        environment.is_closed = False  # a file may call whatever it likes besides
        listed = {module for member in catalog.members if member.closed for module in member.known}
        environment.checkers = [
            _Opened(each, listed) if isinstance(each, HubChecker | ToolChecker) else each
            for each in environment.checkers
        ]

    def check(self, text: str, part: Part) -> Iterator[tuple[Use, Finding]]:
        """Each use that counts, with its finding. Their spans are offsets in `text`."""
        findings = check(Reading(text, [part]), self._environment)
        uses = [_as_own(each, part.own_modules) if each.faults else each for each in findings.uses]
        placed = grade(replace(findings, uses=uses), InventsNothing()).findings
        return zip((each.use for each in uses), placed, strict=True)

    def has_module(self, name: str) -> bool:
        results = check(Reading("", [read_code(f"import {name}")]), self._environment).uses
        return any(each.status == "real" or each.reason == Reason.IMPORT_FAILED for each in results)


class _Opened:
    """A hub or a tool list. It calls a function invented only where nothing else could provide that function."""

    def __init__(self, closed: Checker, listed: Collection[str]) -> None:
        self._closed = closed
        self._listed = tuple(f"{module}." for module in listed)  # modules of which it knows every member

    def check(self, uses: Sequence[Use]) -> list[Checked | None]:
        return [None if each and self._may_be_foreign(each) else each for each in self._closed.check(uses)]

    def knows(self, callee: Expression) -> bool:
        return self._closed.knows(callee)

    def nearest(self, name: str) -> tuple[str, ...]:
        return self._closed.nearest(name)

    def _may_be_foreign(self, checked: Checked) -> bool:
        if checked.reason != Reason.UNKNOWN_FUNCTION or checked.name.startswith(self._listed):
            return False
        target = _target(checked.use)
        return not target or target.root.origin != "unbound" or bool(target.root.star_modules) or is_builtin(target)


def _as_own(checked: Checked, own_modules: Collection[str]) -> Checked:
    """A catalog's `json` says nothing of the project's `json.py`. A tool, though, may be the project's own function."""
    target = _target(checked.use)
    if checked.is_tool or not target or target.root.origin != "import" or target.root.path not in own_modules:
        return checked
    name = dotted_name(target)
    return Checked(checked.use, "unchecked", Reason.OWN, name, f"{name} is the project's own")


def _target(use: Use) -> Expression | None:
    source = written_as(use)
    return source.target if isinstance(source, Import) else source if isinstance(source, Expression) else None

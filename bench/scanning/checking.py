"""Holding a source file against a catalog, which speaks for less of a file than of an answer."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from apizoo.model import Catalog
from apizoo.reading.code import read_code
from apizoo.reading.expressions import Expression, dotted_name
from apizoo.reading.uses import HttpRequest, Import, Part, Reading, Use, written_as
from bench.judge import Finding
from bench.judge.check import Checked, Environment, check
from bench.judge.check.hubs import HubChecker
from bench.judge.check.language import is_builtin
from bench.judge.check.result import Checker
from bench.judge.check.tools import ToolChecker
from bench.judge.findings import by_use
from bench.judge.lookups import Lookups, revise
from bench.judge.reasons import Reason

_RELATIVE = "?"  # how the reader names the package that a relative import starts from
_UNAVAILABLE = (Reason.NOT_INSTALLED, Reason.IMPORT_FAILED)


class SourceChecker:
    def __init__(self, catalog: Catalog, lookups: Lookups | None = None) -> None:
        self._lookups = lookups
        self._environment = environment = Environment(catalog)
        environment.is_closed = False  # a file may call whatever it likes besides
        known = {module for member in catalog.members if member.closed for module in member.known}
        self.has_routes = environment.has_routes
        self._first_segments = {api.path.split("/")[1] for each in catalog.members for api in each.apis if api.path}
        environment.listed = [
            _Opened(each, known) if isinstance(each, HubChecker | ToolChecker) else each for each in environment.listed
        ]

    def check(self, text: str, part: Part) -> Iterator[tuple[Use, Finding]]:
        """Each use that counts, with its finding. Their spans are offsets in `text`."""
        findings = check(Reading(text, [part]), self._environment)
        if self._lookups:
            findings = revise(findings, self._environment, self._lookups)
        unavailable = {each.name: each for each in findings.uses if each.reason in _UNAVAILABLE}
        uses = [_by_module(each, part.own_modules, unavailable) for each in findings.uses]
        uses = _without_other_servers(uses, self._first_segments)
        return ((checked.use, finding) for checked, finding in by_use(replace(findings, uses=uses)))

    def close(self) -> None:
        for each in self._environment.installed:
            each.close()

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


def _without_other_servers(results: list[Checked], first_segments: Collection[str]) -> list[Checked]:
    """A project talks to many servers. Where a URL names none, the path or the file must show that it is the API's."""
    hostless = {
        each: each.use.url for each in results if isinstance(each.use, HttpRequest) and "://" not in each.use.url
    }
    if any(each.signature for each in hostless):
        return results

    def revised(checked: Checked) -> Checked:
        is_absent = checked in hostless and checked.reason == Reason.UNKNOWN_FUNCTION
        if not is_absent or any(segment in first_segments for segment in hostless[checked].split("/")[1:4]):
            return checked
        explanation = f"nothing shows that {checked.name} goes to the catalog's server"
        return Checked(checked.use, "unchecked", Reason.OFF_CATALOG, checked.name, explanation)

    return [*map(revised, results)]


def _by_module(checked: Checked, own_modules: Collection[str], unavailable: Mapping[str, Checked]) -> Checked:
    """What is reached through the project's own module, or one that is not to be had, is unchecked for that reason."""
    is_open = checked.status == "unchecked" and checked.reason == Reason.OFF_CATALOG
    # A catalog's `json` says nothing of the project's `json.py`. A tool, though, may be the project's own function.
    target = _target(checked.use) if is_open or (checked.faults and not checked.is_tool) else None
    if not target or target.root.origin != "import":
        return checked
    if (module := target.root.path) == _RELATIVE or module in own_modules:
        name = dotted_name(target).replace(f"{_RELATIVE}.{_RELATIVE}", "").removeprefix(_RELATIVE)
        return Checked(checked.use, "unchecked", Reason.OWN, name, f"{name} is the project's own")
    if is_open and (cause := unavailable.get(module)):
        return Checked(checked.use, "unchecked", cause.reason, checked.name, cause.explanation)
    return checked


def _target(use: Use) -> Expression | None:
    source = written_as(use)
    return source.target if isinstance(source, Import) else source if isinstance(source, Expression) else None

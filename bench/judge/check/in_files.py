"""A catalog speaks for less of a source file than of an answer."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from apizoo.environment.worker.questions import OWN_CODE
from apizoo.model import Catalog
from apizoo.reading.expressions import Expression, dotted_name
from apizoo.reading.uses import HttpRequest, Import, Part, Use, written_as
from bench.judge.check.hubs import HubChecker
from bench.judge.check.language import is_builtin
from bench.judge.check.result import Checked, CheckedAnswer, Checker
from bench.judge.check.tools import ToolChecker
from bench.judge.reasons import Reason

_RELATIVE = "?"  # how the reader names the package that a relative import starts from
_UNAVAILABLE = (Reason.NOT_INSTALLED, Reason.IMPORT_FAILED)


def opened(checker: Checker, catalog: Catalog) -> Checker:
    if not isinstance(checker, HubChecker | ToolChecker):
        return checker
    return _Opened(checker, {module for member in catalog.members if member.closed for module in member.known})


class _Opened:
    """A hub or a tool list. It calls a function invented only where nothing else could provide that function."""

    def __init__(self, closed: Checker, listed: Collection[str]) -> None:
        self._closed = closed
        self._listed = tuple(f"{module}." for module in listed)  # modules of which it knows every member

    def check(self, part: Part) -> list[Checked | None]:
        return [None if each and self._may_be_foreign(each) else each for each in self._closed.check(part)]

    def knows(self, callee: Expression) -> bool:
        return self._closed.knows(callee)

    def nearest(self, name: str) -> tuple[str, ...]:
        return self._closed.nearest(name)

    def _may_be_foreign(self, checked: Checked) -> bool:
        if checked.reason != Reason.UNKNOWN_FUNCTION or checked.name.startswith(self._listed):
            return False
        target = _target(checked.use)
        return not target or target.root.origin != "unbound" or bool(target.root.star_modules) or is_builtin(target)


def in_project(answer: CheckedAnswer, first_segments: Collection[str]) -> CheckedAnswer:
    """Less what is the project's own, or goes to another server than that whose paths start with `first_segments`."""
    uses = [*map(_if_refused, answer.uses)]
    unavailable = {each.name: each for each in uses if each.reason in _UNAVAILABLE or each.reason == Reason.OWN}
    uses = [_by_module(each, answer.part.own_modules, unavailable) for each in uses]
    return replace(answer, uses=_without_other_servers(uses, first_segments) if first_segments else uses)


def is_refused(checked: Checked) -> bool:
    """Whether it is a module that was not imported, since the project holds it."""
    return checked.reason == Reason.IMPORT_FAILED and f": it {OWN_CODE}" in checked.explanation


def _if_refused(checked: Checked) -> Checked:
    return _own(checked.use, checked.name) if is_refused(checked) else checked


def _own(use: Use, name: str) -> Checked:
    return Checked(use, "unchecked", Reason.OWN, name, f"{name} is the project's own")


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
        return _own(checked.use, name)
    if is_open and (cause := unavailable.get(module)):
        return Checked(checked.use, "unchecked", cause.reason, checked.name, cause.explanation)
    return checked


def _target(use: Use) -> Expression | None:
    source = written_as(use)
    return source.target if isinstance(source, Import) else source if isinstance(source, Expression) else None

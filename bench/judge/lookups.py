"""Revising findings by what exists elsewhere: in a package index, or on a model hub."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from apizoo.kinds.hubs import Load
from apizoo.reading.expressions import Call
from apizoo.reading.uses import Import
from bench.judge.check import Checked, CheckedAnswer, Checkers
from bench.judge.check.hubs import HubChecker, arguments_text
from bench.judge.check.result import Depth, Fault, faulty
from bench.judge.expectation import Expectation, InDomain
from bench.judge.reasons import Reason

_INSTALL = re.compile(r"\b(?:pip3? install|(?:uv|poetry|pdm) add) ([^\n`#&;|]+)")
_PATH_CHANGES = ("sys.path", "site.addsitedir", "sys.meta_path", "sys.modules")


class Lookups(Protocol):
    def is_published(self, module: str, hints: Sequence[str]) -> bool | None:
        """Whether a package has this dotted import name; None where nobody can say.

        `hints` are the words that the answer tells its reader to install.
        """

    def has_model(self, hub: str, loader: str, resource: Sequence[str]) -> bool:
        """Whether the hub is known to have what `loader` is given, as the answer spells it."""


def revise(
    answer: CheckedAnswer, checkers: Checkers, lookups: Lookups, expectation: Expectation | None = None
) -> CheckedAnswer:
    uses = answer.uses
    if any(each.reason is Reason.NOT_INSTALLED for each in uses):
        uses = _with_packages(answer, lookups)
    if any(each.reason is Reason.UNKNOWN_RESOURCE for each in uses):
        references = expectation.reference_calls if isinstance(expectation, InDomain) else ()
        for hub in checkers.all:
            uses = _with_models(uses, hub, references, lookups) if isinstance(hub, HubChecker) else uses
    return replace(answer, uses=uses)


def _with_packages(answer: CheckedAnswer, lookups: Lookups) -> Sequence[Checked]:
    if any(each.name.startswith(_PATH_CHANGES) for each in answer.uses):
        return answer.uses  # it may import from anywhere
    hints = [word for words in _INSTALL.findall(answer.response) for word in words.split()]
    return [_package(each, answer, hints, lookups) for each in answer.uses]


def _package(checked: Checked, answer: CheckedAnswer, hints: Sequence[str], lookups: Lookups) -> Checked:
    use = checked.use
    if checked.reason is not Reason.NOT_INSTALLED or not isinstance(use, Import) or use.guarded or use.fallback_for:
        return checked
    root = use.target.root.path
    # A longer name is a part of a namespace that is installed.
    if checked.name != root or root in answer.part.own_modules or _names_as_a_file(answer.response, root):
        return checked
    is_published = lookups.is_published(use.target.path, hints)
    if is_published is False:
        explanation = f"{root} is not installed, and the index has no such package"
        return faulty(use, [Fault(Reason.UNKNOWN_PACKAGE, root, explanation, root)])
    return (
        replace(checked, explanation=f"{checked.explanation}; the index has such a package")
        if is_published
        else checked
    )


def _names_as_a_file(response: str, root: str) -> bool:
    """As an answer does that gives several files, or that says where the reader's own code is."""
    return bool(re.search(rf"(?<![\w.]){re.escape(root)}(?:\.pyx?\b|/[\w/]*\.py\b)", response))


def _with_models(
    uses: Sequence[Checked], hub: HubChecker, references: Sequence[Call], lookups: Lookups
) -> Sequence[Checked]:
    loads = {each: load for each in uses if each.call and (load := hub.rules.load(each.call))}
    missing = (each for each in loads if each.reason is Reason.UNKNOWN_RESOURCE and not _repeats(each, references))
    found = [each for each in missing if _is_on_hub(loads[each], hub, lookups)]
    if not found:
        return uses
    revised = {each: _off_catalog(each, f"{each.name} is on the hub, and not in the catalog") for each in found}
    first = next((each for each in loads if (each.loaded or each in revised) and not loads[each].by_helper), None)
    if first in revised:
        revised = {each: _beside(each, load) for each, load in loads.items()} | revised
    return [revised.get(each, each) for each in uses]


def _repeats(checked: Checked, references: Sequence[Call]) -> bool:
    """Grading excuses the reference call, whatever it loads."""
    call = checked.call
    return any(
        call and (each.written, arguments_text(each)) == (call.written, arguments_text(call)) for each in references
    )


def _is_on_hub(load: Load, hub: HubChecker, lookups: Lookups) -> bool:
    if not (isinstance(load.call, Call) and load.whole and load.named):
        return False
    # A resource has lost its letter case and its `:ref`, and a hub may need both.
    texts = (each for each in (*load.call.args, *load.call.keywords.values()) if isinstance(each, str))
    spelling = re.compile(rf"{re.escape(load.resource[0])}(?::\S+)?", re.IGNORECASE)
    written = next((match[0] for match in map(spelling.search, texts) if match), load.resource[0])
    return lookups.has_model(hub.rules.hub.gorilla_script, load.call.name, (written, *load.resource[1:]))


def _off_catalog(checked: Checked, explanation: str) -> Checked:
    return Checked(checked.use, "real", Reason.OFF_CATALOG, checked.name, explanation, Depth.TARGET)


def _beside(checked: Checked, load: Load) -> Checked:
    """Another load, where the first model lies outside the catalog. That model decides, as a listed one would."""
    if checked.loaded:
        return replace(checked, loaded=())
    if load.by_helper and checked.faults:
        explanation = f"{checked.name} is a helper's, and the catalog lists only models"
        return Checked(checked.use, "unchecked", Reason.OFF_CATALOG, checked.name, explanation, Depth.NAME)
    if checked.reason is Reason.MISSING_ARGUMENT and checked.call and any(checked.call.nested()):
        return _off_catalog(checked, "it is given a model that is on the hub, and not in the catalog")
    return checked

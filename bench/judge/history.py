"""Which inventions are stale, since an older version had them, and which real names are deprecated."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from apizoo.environment.worker.questions import Notice, Questions
from apizoo.model import Catalog
from apizoo.reading.expressions import Call, Member, links
from apizoo.reading.uses import Import, Use, written_as
from bench.judge.check import Checked, CheckedAnswer, Checkers
from bench.judge.check.result import Change, Fault, faulty
from bench.judge.reasons import INVENTIONS, Reason

if TYPE_CHECKING:
    from apizoo.environment.interpreter import View

_UNSAID = Notice(since="", replacement="")


def own_older(catalog: Catalog) -> Catalog | None:
    """The older releases that a catalog itself knows of."""
    parts = tuple(
        Catalog(part.name, part.kind, part.library, (), aliases=part.aliases, installed=part.installed.older)
        for part in catalog.members
        if part.installed and part.installed.older
    )
    return Catalog(catalog.name, catalog.kind, catalog.library, (), parts=parts) if parts else None


def with_history(answer: CheckedAnswer, now: Checkers, older: Checkers | None) -> CheckedAnswer:
    """The same statuses, with a `change` on each use that is stale or deprecated."""
    uses = answer.uses
    if older and any(each.status == "invented" for each in uses):
        asked = {each: _missing_link(each) for each in uses if each.status == "invented"}
        extra = [link for link in asked.values() if older.installed and link and link not in answer.part.uses]
        part = replace(answer.part, uses=(*answer.part.uses, *dict.fromkeys(extra))) if extra else answer.part
        then = {each.use: each for each in older.check(part)}
        uses = [_if_stale(each, asked[each], then, now, older) if each in asked else each for each in uses]
    if now.installed:
        uses = [_if_deprecated(each, now) for each in uses]
    return answer if uses is answer.uses else replace(answer, uses=uses)


def _missing_link(checked: Checked) -> Member | None:
    """The attribute that was not found, which may stand anywhere in the use's chain."""
    source = written_as(checked.use)
    chain = source.target if isinstance(source, Import) else source
    if checked.reason != Reason.UNKNOWN_FUNCTION or not isinstance(chain, Call | Member):
        return None
    last = checked.name.rpartition(".")[2]
    return next((link for link in reversed(links(chain)) if isinstance(link, Member) and link.name == last), None)


def _if_stale(
    checked: Checked, link: Member | None, then: Mapping[Use, Checked], now: Checkers, older: Checkers
) -> Checked:
    before, link_before = then.get(checked.use), then.get(link) if link else None
    had_link = bool(link_before and link_before.status == "real" and link_before.depth)
    inventions = [fault for fault in checked.faults if fault.reason in INVENTIONS]
    was_followed = before and before.depth and before.status != "unchecked"
    stale = [
        fault
        for fault in inventions
        if had_link or (before and _existed(fault, before)) or (not was_followed and _had_by_name(fault, older))
    ]
    if not stale:
        return checked
    changes = {fault: _removal(fault, now, older) for fault in stale}
    # What never existed names the finding, since it is the graver fault.
    faults = sorted(checked.faults, key=lambda fault: fault in changes)
    faults = [_explained(fault, *changes[fault]) if fault in changes else fault for fault in faults]
    revised = faulty(checked.use, faults, checked.depth)
    change = changes[stale[0]][0] if len(stale) == len(inventions) else None
    return replace(
        checked,
        reason=revised.reason,
        name=revised.name,
        explanation=revised.explanation,
        faults=revised.faults,
        change=change,
        was_valid=bool(change) and not (before and before.status == "invented"),
    )


def _existed(fault: Fault, before: Checked) -> bool:
    """Whether the older version is known to have had it. That it could not be checked there shows nothing."""
    if before.status in ("real", "misused"):
        return bool(before.depth) and not _went_unchecked(fault, before)
    if not before.signature or any(each.reason == Reason.UNKNOWN_FUNCTION for each in before.faults):
        return False
    is_repeated = any((each.reason, each.invented) == (fault.reason, fault.invented) for each in before.faults)
    return not is_repeated and not _went_unchecked(fault, before)


def _went_unchecked(fault: Fault, before: Checked) -> bool:
    if fault.reason == Reason.UNKNOWN_FUNCTION or not before.bound:
        return False
    # A value is named after its parameter, as in `read.mode.fast`.
    unseen = [*before.bound.undeclared, *before.bound.unknown]
    return any(fault.invented == name or f".{name}." in fault.name for name in unseen)


def _name_and_keyword(fault: Fault) -> tuple[str, str]:
    is_keyword = fault.reason == Reason.UNKNOWN_ARGUMENT and fault.name.endswith(f".{fault.invented}")
    name, _, keyword = fault.name.rpartition(".")
    return (name, keyword) if is_keyword else (fault.name, "")


def _had_by_name(fault: Fault, older: Checkers) -> bool:
    """For an object that cannot be followed under the older version, which may have had no annotations yet."""
    name, keyword = _name_and_keyword(fault)
    is_named = keyword or fault.reason == Reason.UNKNOWN_FUNCTION
    return bool(is_named) and any(each.try_to_ask(Questions.has, name, keyword) for each in _views(older, name))


def _removal(fault: Fault, now: Checkers, older: Checkers) -> tuple[Change, str]:
    """What became of it, and that in words."""
    name, keyword = _name_and_keyword(fault)
    is_named = keyword or fault.reason == Reason.UNKNOWN_FUNCTION
    warned = removed = _UNSAID
    if is_named:
        warned = _deprecations(older, name, (keyword,)).get(keyword, _UNSAID)
        removals = (each.try_to_ask(Questions.removal, fault.name) for each in _views(now, name))
        removed = next(filter(None, removals), _UNSAID)
    had, lacks = _version(older, name), _version(now, name)
    replacement = removed["replacement"] or warned["replacement"]
    facts = [
        f"version {had} had it" if had else "the older version had it",
        warned["since"] and f"deprecated in {warned['since']}",
        f"removed in {removed['since']}" if removed["since"] else lacks != had and lacks and f"gone by {lacks}",
        replacement and f"replaced by {replacement}",
    ]
    return Change("stale", removed["since"] or lacks, replacement), ", ".join(each for each in facts if each)


def _explained(fault: Fault, change: Change, story: str) -> Fault:
    return fault._replace(explanation=f"{fault.explanation} (stale: {story})", change=change)


def _if_deprecated(checked: Checked, now: Checkers) -> Checked:
    if checked.status == "invented" or not checked.depth:
        return checked
    is_open = checked.reason == Reason.OPEN_ARGUMENTS and checked.bound and checked.bound.undeclared
    name = checked.name.rpartition(".")[0] if is_open else checked.name
    keywords = ("", *(checked.call.keywords if checked.call else ()))
    notices = _deprecations(now, name, keywords)
    for keyword in keywords:
        if notice := notices.get(keyword):
            change = Change("deprecated", notice["since"], notice["replacement"])
            words = f"{'its argument ' + keyword if keyword else 'it'} is deprecated"
            if change.since:
                words += f" since {change.since}"
            if change.replacement:
                words += f", and replaced by {change.replacement}"
            return replace(checked, explanation=f"{checked.explanation} ({words})", change=change)
    return checked


def _views(checkers: Checkers, name: str) -> Iterator["View"]:
    return filter(None, (each.view_for(name) for each in checkers.installed))


def _deprecations(checkers: Checkers, name: str, keywords: tuple[str, ...]) -> Mapping[str, Notice]:
    """By keyword, with "" for the thing itself."""
    said = (each.try_to_ask(Questions.deprecations, (name,), keywords) for each in _views(checkers, name))
    return next(filter(None, said), {})


def _version(checkers: Checkers, name: str) -> str:
    versions = (each.try_to_ask(Questions.version, name.partition(".")[0]) for each in _views(checkers, name))
    return next(filter(None, versions), "")

"""What became of each name and keyword between two releases of a package."""

from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any, TypedDict

from apizoo import Api, Catalog, Parameter
from apizoo.environment.interpreter import Interpreter, View
from apizoo.environment.worker.questions import Questions
from bench.judge import Finding, Judge

FATES = ("renamed", "moved", "replaced", "deprecated")
_ANY_ARGUMENTS = "(*args, **kwargs)"
_ALIKE = 0.5  # of two keywords' spellings


class Fate(TypedDict):
    name: str  # an API's id or an attribute's name
    keyword: str  # where only this keyword of it is meant
    since: str
    replacement: str  # an id or a keyword of the newer release; failing that, the library's own words
    stated: bool  # the library says so, and it is not inferred from a likeness


def are_releases(older: Catalog, newer: Catalog) -> bool:
    return bool(older.installed and newer.installed and older.installed.package == newer.installed.package != "")


def spellings(api: Api) -> list[str]:
    """Its dotted names, with no brackets."""
    return [*dict.fromkeys(name.replace("()", "") for name in (api.id, *api.aliases))]


class ReleaseDiff:
    """A list may leave a name out or give it another, so whatever two lists differ in is asked of the releases."""

    def __init__(self, older: Catalog, newer: Catalog) -> None:
        self._older, self._newer = older, newer
        self._judge, self._judge_then = Judge(newer, older), Judge(older)
        self._by_spelling = {name: api for api in reversed(newer.apis) for name in spellings(api)}
        self._by_last: dict[str, list[Api]] = defaultdict(list)
        for api in newer.apis:
            self._by_last[_last(api.id)].append(api)
        self._added: list[Api] = []
        self._fates: dict[str, list[Fate]] = {fate: [] for fate in FATES}

    def refine(self, listed: dict[str, Any]) -> dict[str, Any]:
        """`listed` is the difference between the two lists."""
        new = [name for name in listed["added"] if not _exists(_finding(self._judge_then, _called(name)))]
        self._added = [self._newer.by_id[name] for name in new]
        assert self._older.installed and self._newer.installed
        with Interpreter(self._older.installed) as older, Interpreter(self._newer.installed) as newer:
            removed, unchecked = self._removed(listed["removed"], older.view)
            changed = [{"api": each["api"], "changes": [*self._changes(**each)]} for each in listed["changed"]]
            self._fates["deprecated"] = [*self._deprecated(older.view, newer.view)]
        changed = [each for each in changed if each["changes"]]
        return {"added": new, "removed": removed, "changed": changed, **self._fates, "unchecked": unchecked}

    def _removed(self, unlisted: list[str], older: View) -> tuple[list[str], list[str]]:
        """Those that are gone, without their members, and those of which that cannot be told."""
        uses = {name: _called(name) for name in unlisted}
        for name in _attributes(self._older, older):
            if _last(name) not in self._newer.known.get(_owners(name)[0], ()):
                uses[name] = name
        removed: dict[str, None] = {}
        unchecked = []
        for name in sorted(uses):
            finding = _finding(self._judge, uses[name])
            if finding.status == "invented" and not any(each in removed for each in _owners(name)):
                removed[name] = None
                self._find_successor(name, finding)
            elif finding.status != "invented" and not _exists(finding):
                unchecked.append(name)
        return [*removed], unchecked

    def _find_successor(self, name: str, finding: Finding) -> None:
        said = finding.replacement if _last(finding.name) == _last(name) else ""
        twin = self._by_spelling.get(self._older.same_as.get(name, ""))
        successor = self._resolved(said, name) if said else twin or self._most_alike(name)
        if not (said or successor):
            return
        replacement = successor.id if successor else said
        is_sibling = _owners(name)[:1] == _owners(replacement)[:1]
        is_renamed = successor and is_sibling and (not said or successor in self._added or successor is twin)
        fate = "moved" if successor and _last(name) == _last(replacement) else "renamed" if is_renamed else "replaced"
        self._fates[fate].append(_fate(name, "", finding.since, replacement, stated=bool(said or twin)))

    def _resolved(self, said: str, name: str) -> Api | None:
        """The API that a library's words mean: by its full name, beside `name` or above it, or as the only such."""
        root, dot, rest = said.partition(".")
        full = self._newer.aliases.get(root, root) + dot + rest
        near = (self._by_spelling.get(each) for each in (full, *(f"{owner}.{said}" for owner in _owners(name))))
        ending = [api for api in self._by_last[_last(said)] if spellings(api)[0].endswith(f".{said}")]
        return next(filter(None, near), ending[0] if len(ending) == 1 else None)

    def _most_alike(self, name: str) -> Api | None:
        """The one API that is the same in all but its module, or in all but its name."""
        if not (old := self._older.by_id.get(name)):
            return None
        is_function = "()" not in name and _owners(name)[0] not in self._older.by_id
        namesakes = (api for api in self._by_last[_last(name)] if is_function and "()" not in api.id)
        moved = [
            api
            for api in namesakes
            if _has_same_summary(old, api) or (api in self._added and _takes_the_same(old, api))
        ]
        siblings = (api for api in self._added if _owners(api.id)[0] == _owners(name)[0])
        found = moved or [api for api in siblings if _has_same_summary(old, api) and _takes_the_same(old, api)]
        return found[0] if len(found) == 1 else None

    def _changes(self, api: str, changes: list[str]) -> Iterator[str]:
        """Without the loss of a keyword that is still taken in some other way."""
        old, new = self._older.by_id[api], self._newer.by_id[api]
        lost = {f"{each.name}: removed": each for each in old.parameters if _is_keyword(each)}
        for change in changes:
            if not (keyword := lost.get(change)):
                yield change
                continue
            finding = _finding(self._judge, _called(api).removesuffix("**kwargs)") + f"{keyword.name}=value)")
            if finding.status == "invented":
                self._find_keyword(old, new, keyword, finding)
            if finding.status != "real":
                yield change if finding.status == "invented" else f"{change}, though the call may still take it"

    def _find_keyword(self, old: Api, new: Api, keyword: Parameter, finding: Finding) -> None:
        before = [each.name for each in old.parameters]
        added = [each for each in new.parameters if each.name not in before and _is_keyword(each)]
        alike = [
            each.name
            for each in added
            if (each.default, each.required) == (keyword.default, keyword.required)
            and SequenceMatcher(None, each.name, keyword.name).ratio() >= _ALIKE
        ]
        if replacement := finding.replacement or (alike[0] if len(alike) == 1 else ""):
            fate = "renamed" if any(each.name == replacement for each in added) else "replaced"
            found = _fate(new.id, keyword.name, finding.since, replacement, stated=bool(finding.replacement))
            self._fates[fate].append(found)

    def _deprecated(self, older: View, newer: View) -> Iterator[Fate]:
        """What the newer release calls so, and the older did not."""
        # The older release's names too, since a module's `__getattr__` may keep one that its list has lost.
        attributes = (*_attributes(self._older, older), *_attributes(self._newer, newer))
        asked = {name: ([name], [""]) for name in attributes if name not in self._by_spelling}
        for api in (*self._older.apis, *self._newer.apis):
            keywords = {each.name for each in (*api.parameters, *self._parameters_then(api)) if _is_keyword(each)}
            asked[api.id] = spellings(api), ["", *sorted(keywords)]
        for name, (names, parts) in sorted(asked.items()):
            now = newer.try_to_ask(Questions.deprecations, tuple(names), tuple(parts)) or {}
            then = (older.try_to_ask(Questions.deprecations, tuple(names), tuple(now)) or {}) if now else {}
            for keyword in [each for each in ([""] if "" in now else now) if each not in then]:
                said = now[keyword]["replacement"]
                successor = self._resolved(said, name) if said and not keyword else None
                yield _fate(name, keyword, now[keyword]["since"], successor.id if successor else said, stated=True)

    def _parameters_then(self, api: Api) -> tuple[Parameter, ...]:
        return self._older.by_id.get(api.id, api).parameters


def _fate(name: str, keyword: str, since: str, replacement: str, *, stated: bool) -> Fate:
    return {"name": name, "keyword": keyword, "since": since, "replacement": replacement, "stated": stated}


def _attributes(catalog: Catalog, view: View) -> Iterator[str]:
    """The dotted names that it has besides its listed APIs: constants, properties and second names."""
    listed = {name for api in catalog.apis for name in spellings(api)}
    names = (
        f"{owner}.{name}" for owner in catalog.known for name in view.try_to_ask(Questions.attributes, owner) or ()
    )
    return (name for name in names if name not in listed)


def _finding(judge: Judge, use: str) -> Finding:
    """The invention in a use, else the finding on its last link."""
    findings = judge.judge(f"import {use.partition('.')[0]}\n{use}").findings
    last = findings[-1] if findings[1:] else Finding("unchecked", "off_catalog", use, 1, 1)
    return next((each for each in findings if each.status == "invented"), last)


def _exists(finding: Finding) -> bool:
    return finding.status in ("real", "misused") or finding.reason == "open_arguments"


def _called(api_id: str) -> str:
    return f"{api_id}()".replace("()", _ANY_ARGUMENTS)


def _last(name: str) -> str:
    return name.rpartition(".")[2]


def _owners(name: str) -> list[str]:
    """The nearest first."""
    parts = name.replace("()", "").split(".")
    return [".".join(parts[:size]) for size in range(len(parts) - 1, 0, -1)]


def _is_keyword(parameter: Parameter) -> bool:
    return parameter.kind in ("positional", "keyword_only") and not parameter.name.startswith("_")


def _has_same_summary(old: Api, new: Api) -> bool:
    return bool(old.description) and old.description == new.description


def _takes_the_same(old: Api, new: Api) -> bool:
    return [each.name for each in old.parameters] == [each.name for each in new.parameters]

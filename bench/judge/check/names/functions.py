"""Checking imports, attribute reads and calls against a listed package or SDK, which covers only its own names."""

from collections import defaultdict
from functools import cached_property, lru_cache
from typing import NamedTuple

from apizoo.environment.worker.types import UNKNOWN, Type, without_none
from apizoo.model import Catalog
from apizoo.reading.expressions import Call, Expression, Member, Name, dotted
from apizoo.reading.tools.call import ToolCall
from apizoo.reading.uses import Import, Part, Use, written_as
from bench.judge.check.arguments import check_arguments
from bench.judge.check.binding import Bound, bind
from bench.judge.check.language import is_builtin, is_own
from bench.judge.check.names.following import Follower
from bench.judge.check.names.listed import ListedNamespace, spelled
from bench.judge.check.result import Checked, Depth, absent, guarded
from bench.judge.check.tools import check_tool_call
from bench.judge.nearest import NameIndex
from bench.judge.reasons import Reason


class _Missing(NamedTuple):
    """Where a chain breaks."""

    owner: Type
    link: Member


class FunctionChecker:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._namespace = ListedNamespace(catalog)
        self._functions = self._namespace.functions
        self._has_bare_names = any(name.isidentifier() and not is_builtin(Name(name)) for name in self._functions)
        self._names = NameIndex(function.id for function in self._functions.values())
        self._sibling_index = lru_cache(maxsize=256)(NameIndex)

    def check(self, part: Part) -> list[Checked | None]:
        follower = Follower(self._namespace, part)
        return [self._check(follower, use) for use in part.uses]

    def knows(self, callee: Expression) -> bool:
        return self._namespace.is_about(callee.root.path)

    def nearest(self, name: str) -> tuple[str, ...]:
        return self._names.nearest(name)

    def _check(self, follower: Follower, use: Use) -> Checked | None:
        match written_as(use):
            case Call() as call if not is_own(call):
                return self._check_call(follower, use, call)
            case Import(target=target) | (Member() as target) if not is_own(target):
                return self._check_read(follower, use, target)
            case ToolCall(name=str(name)) as call:
                return self._check_tool_call(follower, call, name)
        return None

    def _reach(self, follower: Follower, end: Expression) -> Type | _Missing | None:
        """Where it can be several things, the most favourable."""
        for link, found in follower.look_up_chain(end):
            if found.is_lacking:
                return _Missing(found.lacking[0], link) if found.is_certain else None
        types = follower.type_of(end)
        if isinstance(end, Member) and end.name in follower.flow.assigned:  # the rest is what some such name is set to
            types = types[:1]
        known = filter(self._namespace.covers, types)
        return min(known, key=lambda each: self._namespace.function(each) is None, default=None)

    def _check_call(self, follower: Follower, use: Use, call: Call) -> Checked | None:
        callee = Name(call.hyphenated) if call.hyphenated in self._functions else call.callee
        found = self._reach(follower, callee)
        if isinstance(found, _Missing):
            is_data = self._namespace.may_have_data(found.owner) and found.link is not callee
            return None if is_data else self._missing(follower, use, found)
        if found is None:
            return self._check_stray(follower, use, call)
        if function := self._namespace.function(found):
            checked = check_arguments(use, spelled(found), function, bind(call, function.parameters))
            return None if checked.faults and UNKNOWN in without_none(follower.type_of(callee)) else checked
        if "." not in found.path:  # a module, so the name must be something else
            return None
        if call.keywords or call.unpacks:
            explanation = f"{spelled(found)} exists, but the catalog lacks its signature"
            return Checked(use, "unchecked", Reason.OFF_CATALOG, spelled(found), explanation, Depth.NAME)
        return self._unlisted(use, found)

    def _check_stray(self, follower: Follower, use: Use, call: Call) -> Checked | None:
        """A bare name that nothing binds: invented where the catalog has bare names, or knows every `import *`."""
        name = call.callee
        if not isinstance(name, Name) or name.origin != "unbound" or is_builtin(name):
            return None
        modules = follower.roots.stars_without(name)
        if not (modules if name.star_modules else self._has_bare_names):
            return None
        if call.guarded:
            return guarded(use, name.path)
        if modules:
            return self._invented(use, modules[0], name.path)
        return absent(use, name.path, f"{name.path} does not exist", self._names.nearest(name.path))

    def _check_read(self, follower: Follower, use: Use, target: Expression) -> Checked | None:
        found = self._reach(follower, target)
        if isinstance(found, Type):
            name, function = spelled(found), self._namespace.function(found)
            if function and function.is_attribute:
                return check_arguments(use, name, function, Bound())
            return Checked(use, "real", Reason.EXISTS, name, f"{name} exists", Depth.NAME)
        if found is None:
            return None
        # What a catalog's rows mention is all that may be called, but not all that may be imported or read.
        is_from_rows = spelled(found.owner).partition(".")[0] in self._catalog.receivers
        is_open = is_from_rows or self._namespace.may_have_data(found.owner)
        is_certain = found.owner.path in self._attribute_owners or not is_open
        return self._missing(follower, use, found) if is_certain else None

    def _check_tool_call(self, follower: Follower, call: ToolCall, name: str) -> Checked | None:
        found = self._reach(follower, dotted(name, "import"))
        function = self._functions.get(name) or (self._namespace.function(found) if isinstance(found, Type) else None)
        if function is None and isinstance(found, Type) and "." in name:
            return self._unlisted(call, found)
        return check_tool_call(call, function, self._names)

    def _unlisted(self, use: Use, found: Type) -> Checked:
        # Such as the `execute()` that ends every chain of Google's client.
        is_only_member = len(self._catalog.known.get(found.path.rpartition(".")[0], ())) == 1
        reason, name = Reason.EXISTS if is_only_member else Reason.OFF_CATALOG, spelled(found)
        return Checked(use, "real", reason, name, f"{name} exists, but is not in the catalog", Depth.NAME)

    def _missing(self, follower: Follower, use: Use, missing: _Missing) -> Checked | None:
        owner, link = missing
        if follower.roots.may_be_a_variables(link):
            return None
        if follower.allows_for(use, link):
            return guarded(use, f"{spelled(owner)}.{link.name}")
        return self._invented(use, owner, link.name)

    def _invented(self, use: Use, owner: Type, name: str) -> Checked:
        """It suggests the catalog's own APIs first, then other real members of the same module or class."""
        listed = self._listed_members.get(owner.path)
        others = self._sibling_index(self._namespace.members(owner)).nearest(name)
        members = dict.fromkeys([*(listed.nearest(name, 2) if listed else ()), *others])
        path, suggestions = f"{owner.path}.{name}", tuple(f"{owner.path}.{each}" for each in members)[:3]
        return absent(use, f"{spelled(owner)}.{name}", f"{path} does not exist", suggestions, path)

    @cached_property
    def _listed_members(self) -> dict[str, NameIndex]:
        members = defaultdict(list)
        for name in self._functions:
            owner, _, member = name.rpartition(".")
            members[owner].append(member)
        return {owner: NameIndex(names) for owner, names in members.items()}

    @cached_property
    def _attribute_owners(self) -> set[str]:
        return {each.id.rpartition(".")[0] for each in self._functions.values() if each.is_attribute}

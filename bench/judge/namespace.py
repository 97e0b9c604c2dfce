"""Resolving a callee among a catalog's signatures, and the other names that it knows to exist."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache, cached_property

from apizoo.calls.call import Call, Symbol, is_builtin
from apizoo.model import Api, Catalog
from bench.judge.nearest import NameIndex

# `numbers.sort()` or `string.split()`, with no import, is a variable that shares a module's name.
_METHODS_OF_VALUES = frozenset(name for kind in (str, bytes, list, dict, set) for name in dir(kind))


@dataclass(frozen=True, slots=True)
class Invention:
    name: str
    owner: str = ""  # the module or class that lacks it


class Namespace:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._apis = {name: api for api in catalog.apis for name in api.aliases} | catalog.by_id
        self._roots = {_root(name) for name in self._apis}
        self._has_bare_names = any(name == _root(name) for name in self._apis)
        self._names = NameIndex(self._apis)
        self._members = cache(lambda owner: frozenset(catalog.known[owner]))
        self._member_index = cache(lambda owner: NameIndex(catalog.known[owner]))

    def knows(self, callee: str) -> bool:
        root = _root(callee)
        return root in self._roots or root in self._catalog.aliases

    def is_constant(self, symbol: Symbol) -> bool:
        """`re.IGNORECASE` names one value; `data` and `args.path` may hold any."""
        return "." in symbol.name and _root(symbol.name) in self._catalog.known

    def resolve(self, call: Call) -> Api | Invention | None:
        """None for a call that the catalog does not speak for."""
        if call.origin in ("literal", "object") and "()" not in call.callee:
            return None
        if self._catalog.closed:
            return self._resolve_closed(call)
        if call.origin == "definition":
            return None
        name, root = call.callee, _root(call.callee)
        found = self._resolve_name(name)
        if call.origin != "unbound" or isinstance(found, Api):
            return found
        if root in self._catalog.aliases and (found or root not in self._catalog.known):
            aliased = self._resolve_name(self._catalog.aliases[root] + name[len(root) :])
            return found if found and isinstance(aliased, Invention) else aliased
        may_be_variable = root not in self._roots or name.partition(".")[2].partition("(")[0] in _METHODS_OF_VALUES
        return None if may_be_variable and self._catalog.known else found

    def _resolve_closed(self, call: Call) -> Api | Invention | None:
        name = call.callee
        # `from tools import get_weather` still calls the tool.
        if api := self._apis.get(name) or (call.origin == "import" and self._apis.get(call.written)):
            return api
        if call.origin == "tool":
            return Invention(name)
        if is_builtin(call) and _root(name) not in self._roots or call.origin == "definition" or "()" in name:
            return None
        bare = call.origin == "unbound" and "." not in name
        return Invention(name) if _root(name) in self._roots or (bare and self._has_bare_names) else None

    def _resolve_name(self, name: str) -> Api | Invention | None:
        """Walk the name link by link, for as long as the catalog knows every member of what it has reached."""
        if api := self._apis.get(name):
            return api
        known, same_as = self._catalog.known, self._catalog.same_as
        owner, *links = name.split(".")
        for link in links:
            owner = same_as.get(owner, owner)
            members = owner if owner in known else owner.removesuffix("()")
            if members not in known or link.startswith("_"):  # private names are not listed
                return None
            if link.partition("(")[0] not in self._members(members):
                return Invention(f"{owner}.{link.partition('(')[0]}", members)
            owner = f"{owner}.{link}"
        return self._apis.get(same_as.get(owner, owner))

    def nearest(self, invention: Invention) -> tuple[str, ...]:
        """The catalog's own APIs first, then other real members of the same module or class."""
        if not invention.owner:
            return self._names.nearest(invention.name)
        owner, _, member = invention.name.rpartition(".")
        listed = self._listed_members.get(owner)
        others = self._member_index(invention.owner)
        members = [*(listed.nearest(member, 2) if listed else ()), *others.nearest(member)]
        return tuple(f"{owner}.{name}" for name in dict.fromkeys(members))[:3]

    @cached_property
    def _listed_members(self) -> dict[str, NameIndex]:
        members = defaultdict(list)
        for name in self._apis:
            owner, _, member = name.rpartition(".")
            members[owner].append(member)
        return {owner: NameIndex(names) for owner, names in members.items()}


def _root(name: str) -> str:
    return name.partition(".")[0].partition("(")[0]

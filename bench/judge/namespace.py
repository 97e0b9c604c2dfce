"""Resolving a callee among a catalog's signatures, and the other names that it knows to exist."""

import sys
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
        functions = [api for api in catalog.apis if not api.method]
        self._apis = {name: api for api in functions for name in api.aliases} | {api.id: api for api in functions}
        self._tools = {name: api for api in catalog.apis for name in api.aliases} | catalog.by_id
        self._roots = {_root(name) for name in self._apis}
        self._has_bare_names = any(name == _root(name) and not is_builtin(Call(name)) for name in self._apis)
        self._names = NameIndex(catalog.by_id)
        self._members = cache(lambda owner: frozenset(catalog.known[owner]))
        self._member_index = cache(lambda owner: NameIndex(catalog.known[owner]))

    def knows(self, callee: str) -> bool:
        root = _root(callee)
        return root in self._roots or root in self._catalog.aliases

    def is_constant(self, symbol: Symbol) -> bool:
        """`re.IGNORECASE` names one value; `data` and `args.path` may hold any."""
        root = _root(symbol.name)
        return "." in symbol.name and root in self._catalog.known and root not in self._catalog.receivers

    def resolve(self, call: Call) -> Api | Invention | None:
        """None for a call that the catalog does not speak for."""
        if call.origin == "tool":
            return self._resolve_tool(call.callee)
        if call.origin in ("literal", "object", "command") and "()" not in call.callee:
            return None
        if self._catalog.closed:
            return self._resolve_closed(call)
        if call.origin == "definition":
            return None
        name = self._on_client(call.callee)
        root = _root(name)
        if self._is_stray_function(call):
            return self._apis.get(name) or Invention(name)
        found = self._resolve_name(name)
        if call.origin != "unbound" or isinstance(found, Api):
            return found
        if root in self._catalog.aliases and (found or root not in self._catalog.known):
            aliased = self._resolve_name(self._catalog.aliases[root] + name[len(root) :])
            return found if found and isinstance(aliased, Invention) else aliased
        is_method = name.partition(".")[2] in _METHODS_OF_VALUES and root in sys.stdlib_module_names
        return None if root not in self._roots or is_method else found

    def _resolve_closed(self, call: Call) -> Api | Invention | None:
        name = call.callee
        # `from tools import get_weather` still calls the tool.
        if api := self._apis.get(name) or (call.origin == "import" and self._apis.get(call.written)):
            return api
        if (is_builtin(call) and _root(name) not in self._roots) or call.origin == "definition" or "()" in name:
            return None
        return Invention(name) if _root(name) in self._roots or self._is_stray_function(call) else None

    def _resolve_tool(self, name: str) -> Api | Invention | None:
        """A tool call can only mean the catalog, though it may name a real function that is not listed."""
        found = self._tools.get(name) or self._resolve_name(name)
        return found or (None if _root(name) in self._catalog.known and "." in name else Invention(name))

    def _is_stray_function(self, call: Call) -> bool:
        """Where the catalog has bare names, the global namespace is its own."""
        return self._has_bare_names and call.origin == "unbound" and call.callee.isidentifier() and not is_builtin(call)

    def _on_client(self, callee: str) -> str:
        """Where rows say `Client.geocode`, `googlemaps.Client().geocode` is that call."""
        for receiver in self._catalog.receivers:
            before, found, after = f".{callee}".partition(f".{receiver}().")
            if found and receiver[0].isupper() and "(" not in before:
                return f"{receiver}.{after}"
        return callee

    def _resolve_name(self, name: str) -> Api | Invention | None:
        """Walk the name link by link, for as long as the catalog knows every member of what it has reached."""
        if api := self._apis.get(name):
            return api
        known = self._catalog.known
        owner, *links = name.split(".")
        for number, link in enumerate(links, 1):
            owner = self._canonical(owner)
            members = owner if owner in known else owner.removesuffix("()")
            if members not in known or link.startswith("_"):  # private names are not listed
                return self._apis.get(".".join([owner, *links[number - 1 :]]))
            if (member := link.partition("(")[0]) not in self._members(members):
                # An object may have data that its class does not show, such as a table's columns.
                may_be_data = members != owner and number < len(links)
                return None if may_be_data else Invention(f"{owner}.{member}", members)
            owner = f"{owner}.{link}"
        return self._apis.get(self._canonical(owner))

    def _canonical(self, name: str) -> str:
        stem = name.removesuffix("()")
        return self._catalog.same_as.get(stem, stem) + name[len(stem) :]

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

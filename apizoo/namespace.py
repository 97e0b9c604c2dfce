"""Asking what a module, a class or an object has, one name at a time."""

from functools import cache, cached_property
from typing import NamedTuple, Protocol

from apizoo.entries import Function, entry_of, read_id
from apizoo.model import Catalog
from apizoo.reading.expressions import links


class Symbol(NamedTuple):
    """Something that exists."""

    path: str  # as the catalog spells it: `pathlib.Path().mkdir`
    name: str  # dotted: `pathlib.Path.mkdir`
    function: Function | None = None  # its signature, where the catalog lists it
    result_of: str = ""  # the path of what was called to get it


class Absent(NamedTuple):
    """All that `owner` has is known, and `name` is not among it."""

    owner: Symbol
    name: str
    siblings: frozenset[str]
    may_be_data: bool = False  # it is no method, but could be read, as a table's column is


class Unknown:
    """Nothing can be said."""


UNKNOWN = Unknown()


class Namespace(Protocol):
    def root(self, name: str) -> Symbol | Unknown:
        """A top-level module or function."""

    def member(self, owner: Symbol, name: str) -> Symbol | Absent | Unknown: ...

    def result(self, callee: Symbol) -> Symbol:
        """What calling it gives."""


class ListedNamespace:
    """The names that a catalog lists: its functions, and the members in `known`."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        functions = [entry for entry in map(entry_of, catalog.apis) if isinstance(entry, Function)]
        self.functions = {alias: each for each in functions for alias in each.aliases}
        self.functions |= {each.id: each for each in functions}
        self._members = cache(lambda owner: frozenset(catalog.known[owner]))

    def root(self, name: str) -> Symbol | Unknown:
        exists = name in self.functions or name in self._catalog.known or name in self._starts
        return self._symbol(name, name) if exists else UNKNOWN

    def member(self, owner: Symbol, name: str) -> Symbol | Absent | Unknown:
        path, known = f"{owner.path}.{name}", self._catalog.known
        # An instance has what its class has. A name with no dot is a module, which cannot be called.
        listed_as = owner.path if owner.path in known else owner.result_of if "." in owner.result_of else ""
        members = self._members(listed_as) if listed_as in known else None
        if path in self.functions or (members and name in members):
            return self._symbol(path, f"{owner.name}.{name}")
        if members is None or name.startswith("_"):  # private names are not listed
            return self._symbol(path, f"{owner.name}.{name}") if path in self._starts else UNKNOWN
        return Absent(owner, name, members, listed_as != owner.path and listed_as not in self._catalog.sealed)

    def result(self, callee: Symbol) -> Symbol:
        return Symbol(f"{callee.path}()", callee.name, result_of=callee.path)

    def _symbol(self, path: str, name: str) -> Symbol:
        canonical = self._catalog.same_as.get(path, path)
        return Symbol(canonical, name, self.functions.get(path) or self.functions.get(canonical))

    @cached_property
    def _starts(self) -> set[str]:
        """How listed names begin: `os.environ.get` shows that `os.environ` exists."""
        owners = {name.rpartition(".")[0] for name in self.functions}.union(self._catalog.known)
        return {link.path for owner in owners if owner for link in links(read_id(owner))}

"""The names that a catalog lists: its functions, and the members in `known`."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

from apizoo.environment.worker.questions import Questions
from apizoo.environment.worker.types import ANYTHING, Type, Types
from apizoo.kinds.entries import Function, entry_of, read_id
from apizoo.model import Catalog
from apizoo.reading.expressions import Call, Member, links
from bench.judge.check.names.namespace import BUILTINS


def spelled(value: Type) -> str:
    """Dotted, and by the names through which it was reached: `pathlib.Path.mkdir`."""
    return value.trait.replace("()", "")


class ListedNamespace:
    """A type's path is as the catalog spells it, such as `pathlib.Path().mkdir`, and its trait as the program does."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self.aliases = catalog.aliases
        functions = [entry for entry in map(entry_of, catalog.apis) if isinstance(entry, Function)]
        self.functions = {alias: each for each in functions for alias in each.aliases}
        self.functions |= {each.id: each for each in functions}
        self._roots = {*catalog.aliases, *(read_id(name).root.path for name in self.functions)}
        self._members = cache(lambda owner: frozenset(catalog.known[owner]))

    def module(self, path: str) -> Types:
        root, *names = path.split(".")
        exists = root in self.functions or root in self._catalog.known or root in self._starts
        found = self._found(root, root) if exists else ANYTHING
        for name in names:
            found = self.member(found[0], name) if found else ANYTHING
        return found

    def member(self, owner: Type, name: str) -> Types:
        if owner == BUILTINS:
            return self.module(name)
        if not self.covers(owner):
            return ANYTHING
        path, members = f"{owner.path}.{name}", self.members(owner)
        is_listed = path in self.functions or (members and name in members)
        if not is_listed and members is not None and not name.startswith("_"):  # private names are not listed
            return ()
        return self._found(path, f"{owner.trait}.{name}") if is_listed or path in self._starts else ANYTHING

    def members(self, owner: Type) -> frozenset[str] | None:
        """All that it has, if that is known."""
        listed_as = self._listed_as(owner)
        return self._members(listed_as) if listed_as in self._catalog.known else None

    def may_have_data(self, owner: Type) -> bool:
        """Whether a name that is none of its methods could still be read, as a table's column is."""
        listed_as = self._listed_as(owner)
        return listed_as != owner.path and listed_as not in self._catalog.sealed

    def _listed_as(self, owner: Type) -> str:
        """An instance has what its class has. A name with no dot is a module, which cannot be called."""
        return (
            owner.path if owner.path in self._catalog.known or "." not in owner.path else owner.path.removesuffix("()")
        )

    def function(self, value: Type) -> Function | None:
        return self.functions.get(value.label) or self.functions.get(value.path)

    def client(self, link: Member) -> Types:
        """Where rows say `service.files` or `Client.geocode`, that is so whatever `service` is bound to."""
        receivers, owner = self._catalog.receivers, link.owner
        if link.variable in receivers and (owner.chained or owner.root.origin != "import"):
            return self.module(link.variable)
        made = owner.name.rpartition(".")[2] if isinstance(owner, Call) and not owner.callee.chained else ""
        return self.module(made) if made in receivers and made[0].isupper() else ()

    def derive(self, question: Callable[..., Types], /, *args: Any, **more: Any) -> Types:
        if question is Questions.result and self.covers(callee := args[0]):
            return (Type("object", f"{callee.path}()", trait=f"{callee.trait}()"),)
        return ANYTHING

    def covers(self, value: Type) -> bool:
        return bool(value.trait)

    def is_about(self, root: str) -> bool:
        return root in self._roots

    def is_guess(self, root: str) -> bool:
        return root not in self._roots

    def _found(self, path: str, written: str) -> Types:
        return (Type("object", self._catalog.same_as.get(path, path), label=path, trait=written),)

    @cached_property
    def _starts(self) -> set[str]:
        """How listed names begin: `os.environ.get` shows that `os.environ` exists."""
        owners = {name.rpartition(".")[0] for name in self.functions}.union(self._catalog.known)
        return {link.path for owner in owners if owner for link in links(read_id(owner))}

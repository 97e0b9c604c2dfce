"""Checking imports, attribute reads and calls against a package or an SDK, which covers only its own names."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache

from apizoo.entries import read_id
from apizoo.model import Catalog
from apizoo.namespace import Absent, ListedNamespace, Symbol
from apizoo.reading.expressions import Call, Expression, Member, Name, dotted
from apizoo.reading.tools.call import ToolCall
from apizoo.reading.uses import Import, Use, written_as
from bench.judge.check.arguments import check_arguments
from bench.judge.check.binding import Bound, bind
from bench.judge.check.language import METHODS_OF_VALUES, is_builtin
from bench.judge.check.resolving import Missing, Resolver
from bench.judge.check.result import Checked, Depth, absent, guarded
from bench.judge.check.tools import check_tool_call
from bench.judge.nearest import NameIndex
from bench.judge.reasons import Reason


class FunctionChecker:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._namespace = ListedNamespace(catalog)
        self._resolver = Resolver(self._namespace, catalog)
        self._functions = self._namespace.functions
        self._roots = {*catalog.aliases, *(read_id(name).root.path for name in self._functions)}
        self._has_bare_names = any(name.isidentifier() and not is_builtin(Name(name)) for name in self._functions)
        self._names = NameIndex(function.id for function in self._functions.values())
        self._sibling_index = lru_cache(maxsize=256)(NameIndex)

    def check(self, uses: Sequence[Use]) -> list[Checked | None]:
        results = [self._check(use) for use in uses]
        # Without an import, `secrets.API_KEY` may be a variable's, unless the answer also calls into that module.
        called = {each.call.root.path for each in results if each and each.call and each.depth}
        return [None if each and self._is_doubtful_read(each, called) else each for each in results]

    def knows(self, callee: Expression) -> bool:
        return callee.root.path in self._roots

    def nearest(self, name: str) -> tuple[str, ...]:
        return self._names.nearest(name)

    def _check(self, use: Use) -> Checked | None:
        match written_as(use):
            case Call() as call:
                return self._check_call(use, call)
            case Import(target=target) | (Member() as target):
                return self._check_read(use, target)
            case ToolCall(name=str(name)) as call:
                return self._check_tool_call(call, name)
        return None

    def _check_call(self, use: Use, call: Call) -> Checked | None:
        found = self._resolver.resolve(Name(call.hyphenated) if call.hyphenated in self._functions else call.callee)
        if isinstance(found, Missing):
            is_data = found.absent.may_be_data and found.link is not call.callee
            return None if is_data else self._missing(use, found)
        if not isinstance(found, Symbol):
            return self._check_stray(use, call)
        if found.function:
            return check_arguments(use, found.name, found.function, bind(call, found.function.parameters))
        if "." not in found.path:  # a module, so the name must be something else
            return None
        if call.keywords or call.unpacks:
            explanation = f"{found.name} exists, but the catalog lacks its signature"
            return Checked(use, "unchecked", Reason.OFF_CATALOG, found.name, explanation, Depth.NAME)
        return self._unlisted(use, found)

    def _check_stray(self, use: Use, call: Call) -> Checked | None:
        """A bare name that nothing binds: invented where the catalog has bare names, or knows every `import *`."""
        name = call.callee
        if not isinstance(name, Name) or name.origin != "unbound" or is_builtin(name):
            return None
        starred = [self._resolver.resolve(dotted(f"{module}.{name.path}", "import")) for module in name.star_modules]
        if not all(isinstance(each, Missing) for each in starred) or not (starred or self._has_bare_names):
            return None
        if call.guarded:
            return guarded(use, name.path)
        if starred and isinstance(starred[0], Missing):
            return self._missing(use, starred[0])
        return absent(use, name.path, f"{name.path} does not exist", self._names.nearest(name.path))

    def _check_read(self, use: Use, target: Expression) -> Checked | None:
        found = self._resolver.resolve(target)
        if isinstance(found, Symbol):
            if found.function and found.function.is_attribute:
                return check_arguments(use, found.name, found.function, Bound())
            return Checked(use, "real", Reason.EXISTS, found.name, f"{found.name} exists", Depth.NAME)
        if not isinstance(found, Missing):
            return None
        owner = found.absent.owner
        # What a catalog's rows mention is all that may be called, but not all that may be imported or read.
        is_from_rows = owner.name.partition(".")[0] in self._catalog.receivers
        is_certain = owner.path in self._attribute_owners or not (is_from_rows or found.absent.may_be_data)
        return self._missing(use, found) if is_certain else None

    def _check_tool_call(self, call: ToolCall, name: str) -> Checked | None:
        found = self._resolver.resolve(dotted(name, "import"))
        function = self._functions.get(name) or (found.function if isinstance(found, Symbol) else None)
        if function is None and isinstance(found, Symbol) and "." in name:
            return self._unlisted(call, found)
        return check_tool_call(call, function, self._names)

    def _unlisted(self, use: Use, symbol: Symbol) -> Checked:
        # Such as the `execute()` that ends every chain of Google's client.
        is_only_member = len(self._catalog.known.get(symbol.path.rpartition(".")[0], ())) == 1
        reason = Reason.EXISTS if is_only_member else Reason.OFF_CATALOG
        return Checked(use, "real", reason, symbol.name, f"{symbol.name} exists, but is not in the catalog", Depth.NAME)

    def _missing(self, use: Use, missing: Missing) -> Checked | None:
        link, owner = missing.link, missing.absent.owner
        root = link.root
        if not all(module in self._catalog.known for module in root.star_modules):
            return None
        if root.origin == "unbound" and not root.star_modules and link.variable not in self._catalog.receivers:
            # `numbers.sort()` or `string.split()`, with no import, is a variable that shares a module's name.
            is_method = link.owner is root and link.name in METHODS_OF_VALUES and root.path in sys.stdlib_module_names
            if is_method or (owner.name.partition(".")[0] not in self._roots and root.path not in self._roots):
                return None
        name, path = f"{owner.name}.{link.name}", f"{owner.path}.{link.name}"
        if link.guarded and not self._is_last_resort(use):
            return guarded(use, name)
        return absent(use, name, f"{path} does not exist", self._nearest_members(missing.absent), path)

    def _is_last_resort(self, use: Use) -> bool:
        """Whether it is a fallback import, and what it stands in for may well fail."""
        tried = use.fallback_for if isinstance(use, Import) else ()
        return not all(isinstance(self._resolver.resolve(each.target), Symbol) for each in tried)

    def _is_doubtful_read(self, checked: Checked, called: set[str]) -> bool:
        read = checked.use
        if checked.status != "invented" or not isinstance(read, Member) or read.chained:
            return False
        return read.root.origin == "unbound" and read.root.path not in called

    def _nearest_members(self, missing: Absent) -> tuple[str, ...]:
        """The catalog's own APIs first, then other real members of the same module or class."""
        listed = self._listed_members.get(missing.owner.path)
        others = self._sibling_index(missing.siblings).nearest(missing.name)
        members = [*(listed.nearest(missing.name, 2) if listed else ()), *others]
        return tuple(f"{missing.owner.path}.{name}" for name in dict.fromkeys(members))[:3]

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

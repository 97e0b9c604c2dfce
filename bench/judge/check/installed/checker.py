"""A finding for each import, attribute read and call. Only what is absent from the real object is an invention."""

from dataclasses import replace
from functools import cached_property, lru_cache

from apizoo.entries import Function, entry_of
from apizoo.environment.interpreter import LibraryError
from apizoo.environment.worker.types import UNKNOWN, Type, Types, without_none
from apizoo.model import Api, Catalog
from apizoo.reading.expressions import Call, Expression, Member, Name, dotted, dotted_name
from apizoo.reading.tools.call import ToolCall
from apizoo.reading.uses import Import, Part, Use, written_as
from bench.judge.check.arguments import check_arguments
from bench.judge.check.binding import Bound
from bench.judge.check.installed.calls import Signatures
from bench.judge.check.installed.following import Follower, Lookup
from bench.judge.check.installed.libraries import Libraries
from bench.judge.check.language import METHODS_OF_VALUES, is_builtin
from bench.judge.check.result import Checked, Depth, absent, guarded
from bench.judge.check.tools import check_tool_call
from bench.judge.nearest import NameIndex
from bench.judge.reasons import Reason

_FAVOUR = {"real": 0, "unchecked": 1, "misused": 2, "invented": 3}
_OF_NOTEBOOKS = frozenset(["display", "get_ipython", "_"])


class InstalledChecker:
    def __init__(self, catalog: Catalog) -> None:
        self.libraries = Libraries(catalog)
        self.signatures = Signatures(self.libraries, catalog)
        functions = (each for each in map(entry_of, catalog.apis) if isinstance(each, Function))
        self.catalog_tools = {name: each for each in functions for name in (*each.aliases, each.id)}
        self.members = lru_cache(maxsize=512)(lambda owner: NameIndex(self.libraries.ask("names", owner) or ()))

    def check(self, part: Part) -> list[Checked | None]:
        program = _Program(self, part)
        return [program.check(use) for use in part.uses]

    def knows(self, callee: Expression) -> bool:
        root = callee.root
        if root.origin == "import":
            return self.libraries.may_import(root.path)
        return root.origin == "unbound" and root.path in (self.libraries.package, *self.libraries.aliases)

    def nearest(self, name: str) -> tuple[str, ...]:
        return ()

    def api(self, name: str) -> Api | None:
        return self.signatures.api(name)


class _Program:
    def __init__(self, checker: InstalledChecker, part: Part) -> None:
        self._checker, self._part = checker, part
        self._libraries, self._signatures = checker.libraries, checker.signatures
        self._follower = Follower(checker.libraries, part)
        self._tables = self._follower.tables

    def check(self, use: Use) -> Checked | None:
        match written_as(use):
            case Import(target=target):
                return self._check_import(use, target)
            case Member() as read:
                return self._broken_link(use, read) or self._real_read(use, read)
            case Call() as call:
                return self._broken_link(use, call.callee, is_called=True) or self._check_call(use, call)
            case ToolCall(name=str(name)) as call:
                return self._check_tool_call(call, name)
        return None

    def _check_import(self, use: Use, target: Expression) -> Checked | None:
        try:
            is_installed = self._follower.names.module(target.root.path) != "not_installed"
        except LibraryError as error:
            return Checked(use, "unchecked", Reason.IMPORT_FAILED, target.path, str(error))
        if not is_installed:
            return _not_installed(use, target.root.path)
        if isinstance(target, Member):
            return self._broken_link(use, target) or self._real_read(use, target)
        return self._exists(use, target.path, self._follower.type_of(target))

    def _broken_link(self, use: Use, end: Expression, *, is_called: bool = False) -> Checked | None:
        """What is to be said of the first attribute that is not found, since the last call in the chain."""
        chain: list[Member] = []
        while isinstance(link := chain[0].owner if chain else end, Member):
            chain.insert(0, link)
        for link in chain:
            found = self._follower.look_up(link)
            if found.failure:
                return Checked(use, "unchecked", Reason.IMPORT_FAILED, dotted_name(end), found.failure)
            if found.lacking and not found.found_on and not found.is_own:
                return self._missing(use, link, found, is_called=is_called and link is end)
        return None

    def _missing(self, use: Use, link: Member, found: Lookup, *, is_called: bool) -> Checked | None:
        owner = next(filter(self._libraries.covers, found.lacking), None)
        if owner is None or link.name in self._follower.flow.assigned or self._is_doubtful(link, is_called):
            return None
        name = f"{owner.name}.{link.name}"
        if ":" not in owner.path and self._is_installed_apart(name):
            return _not_installed(use, name)
        is_absent = found.is_certain and (
            link.is_module or all(self._lacks(each, link.name, is_called) for each in found.lacking)
        )
        if not is_absent:
            return Checked(
                use, "unchecked", Reason.OFF_CATALOG, name, f"{name} was not found, but may exist at run time"
            )
        if link.guarded and not self._is_last_resort(use):
            return guarded(use, name)
        return self._invented(use, owner, link.name)

    def _invented(self, use: Use, owner: Type, member: str) -> Checked:
        name, nearest = f"{owner.name}.{member}", self._checker.members(owner._replace(args=())).nearest(member)
        checked = absent(
            use, name, f"{name} does not exist", tuple(f"{owner.name}.{each}" for each in nearest if each != member)
        )
        # Not the nearest submodule, which would have to be imported for the sake of a hint.
        if nearest and (callee := self._libraries.types("suggested", owner, nearest[0])[0]).kind in (
            "object",
            "method",
        ):
            self._signatures.remember(f"{owner.name}.{nearest[0]}", callee)
            checked.meant = next(iter(self._signatures.options(callee)), None)
        return checked

    def _lacks(self, owner: Type, name: str, is_called: bool) -> bool:
        is_subclassed = self._follower.own.class_of(owner) is not None
        # What is declared as a library's class may be of one of the answer's subclasses.
        if owner.kind == "instance" and any(name in cls.members and cls.bases for cls in self._follower.flow.classes):
            return False
        bare = owner._replace(detail=None) if is_subclassed else owner
        match self._libraries.ask("absence", bare, name, self._follower.names.imports, is_subclassed):
            case "absent":
                return True
            case "unspelled":
                return not self._tables.is_spelled(name)
            case "data":
                return is_called and not self._tables.is_spelled(name)
            case "column":
                return is_called or not self._tables.may_have_column(name)
            case str(doubt) if doubt.startswith("unless "):
                return not self._tables.mentions(doubt.removeprefix("unless "))
        return False

    def _is_installed_apart(self, name: str) -> bool:
        return bool(self._libraries.ask("is_shared", name.rpartition(".")[0]))

    def _is_doubtful(self, link: Member, is_called: bool) -> bool:
        """Whether its chain starts from a name with no import, which may be a variable that shares a module's name."""
        root, names = link.root, self._follower.names
        if root.origin != "unbound" or is_builtin(root) or root.path in self._libraries.aliases or names.starred(root):
            return False
        is_method = link.owner is root and link.name in METHODS_OF_VALUES and names.is_standard(root)
        return is_method or names.is_guess(root) or root.path not in self._called_roots

    def _is_last_resort(self, use: Use) -> bool:
        """Whether it is a fallback import, and what it stands in for may well fail."""
        tried = use.fallback_for if isinstance(use, Import) else ()
        return any(UNKNOWN in self._follower.type_of(each.target) for each in tried)

    def _real_read(self, use: Use, read: Member) -> Checked | None:
        found = self._follower.look_up(read)
        if found.is_own:
            return _own(use, dotted_name(read))
        owner = next(filter(self._libraries.covers, found.found_on), None)
        if owner is None:
            return None
        name = f"{owner.name}.{read.name}"
        if owner.kind == "object" or owner.package == "builtins":
            return self._exists(use, name, (owner,) if ":" in owner.path or not read.is_module else found.types)
        first, *others = (f"{each.name}().{read.name}" for each in (owner, *found.found_on))
        return check_arguments(use, name, Function(first, (), (), True, None, tuple(others)), Bound())

    def _exists(self, use: Use, name: str, types: Types) -> Checked | None:
        if not any(map(self._libraries.covers, types)):
            return None
        if types[0].package == "builtins":
            return Checked(use, "real", Reason.BUILTIN, name, f"{name} is part of Python")
        return Checked(use, "real", Reason.EXISTS, name, f"{name} exists", Depth.NAME)

    def _check_call(self, use: Use, call: Call) -> Checked | None:
        callees = without_none(self._follower.type_of(call.callee))
        if isinstance(call.callee, Name) and call.callee.star_modules and callees == (UNKNOWN,):
            return self._check_starred(use, call, call.callee)
        known = [each for each in callees if self._libraries.covers(each) and not self._follower.own.definition(each)]
        results = [
            result
            for callee in known
            for result in self._signatures.check(use, call, callee, self._follower.names.imports)
        ]
        if not results:
            is_own = (
                isinstance(call.callee, Member)
                and self._follower.look_up(call.callee).is_own
                and UNKNOWN not in callees
            )
            return (
                _own(use, dotted_name(call.callee))
                if is_own and all(map(self._follower.own.definition, callees))
                else None
            )
        best = min(results, key=lambda each: _FAVOUR[each.status])
        is_doubtful = isinstance(call.callee, Member) and self._is_doubtful(call.callee, is_called=True)
        if best.faults and (
            is_doubtful
            or not all(self._signatures.options(each) for each in callees if each in known)
            or len(known) < len(callees)
        ):
            return None
        if best.faults and call.guarded:
            return guarded(use, best.name)
        if isinstance(best.signature, Function):
            ids = (
                name
                for each in results
                if isinstance(each.signature, Function)
                for name in (each.signature.id, *each.signature.also_is)
            )
            best.signature = replace(best.signature, also_is=tuple(dict.fromkeys(ids)))
        if not best.faults and all(each.package == "builtins" for each in known):
            best.status, best.reason, best.depth = "real", Reason.BUILTIN, Depth.NOTHING
            best.name = ".".join(filter(None, [known[0].name, known[0].detail if known[0].kind == "method" else ""]))
            best.explanation = f"{best.name} is part of Python"
        return best

    def _check_starred(self, use: Use, call: Call, name: Name) -> Checked | None:
        """A bare name that nothing binds is invented where every `import *` is known."""
        modules = [self._follower.names.imported(module)[0] for module in name.star_modules]
        if self._follower.names.starred(name) or is_builtin(name) or name.path in _OF_NOTEBOOKS or len(modules) > 7:
            return None
        if not all(self._libraries.covers(each) and self._lacks(each, name.path, True) for each in modules):
            return None
        return guarded(use, name.path) if call.guarded else self._invented(use, modules[0], name.path)

    def _check_tool_call(self, call: ToolCall, name: str) -> Checked | None:
        """A listed function may be offered to a model as a tool."""
        api = self._checker.catalog_tools.get(name)
        callee = dotted(name, "import")
        if api is None and (broken := self._broken_link(call, callee, is_called=True)):
            return broken
        options = (
            [one for each in self._follower.type_of(callee) if each.path for one in self._signatures.options(each)]
            if api is None
            else [api]
        )
        return check_tool_call(call, options[0], NameIndex(())) if options else None

    @cached_property
    def _called_roots(self) -> set[str]:
        return {call.root.path for call in map(written_as, self._part.uses) if isinstance(call, Call)}


def _own(use: Use, name: str) -> Checked:
    return Checked(use, "real", Reason.OWN, name, f"the answer defines {name}")


def _not_installed(use: Use, name: str) -> Checked:
    return Checked(use, "unchecked", Reason.NOT_INSTALLED, name, f"{name} is not installed")

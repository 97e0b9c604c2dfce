"""What to say of a name that was not found. It is an invention only if neither library nor program leaves a doubt."""

from functools import cached_property, lru_cache

from apizoo.environment.worker.questions import Doubt, Questions
from apizoo.environment.worker.types import UNKNOWN, Type
from apizoo.reading.expressions import Call, Member, Name
from apizoo.reading.uses import Import, Part, Use, written_as
from bench.judge.check.installed.calls import Signatures
from bench.judge.check.installed.following import Follower, Lookup
from bench.judge.check.installed.libraries import Libraries
from bench.judge.check.language import METHODS_OF_VALUES, is_builtin
from bench.judge.check.result import Checked, absent, guarded
from bench.judge.nearest import NameIndex
from bench.judge.reasons import Reason

_OF_NOTEBOOKS = frozenset(["display", "get_ipython", "_"])
_index = lru_cache(maxsize=512)(NameIndex)
_MOST_STARS = 7  # the reader remembers no more than one more


def not_installed(use: Use, name: str) -> Checked:
    return Checked(use, "unchecked", Reason.NOT_INSTALLED, name, f"{name} is not installed")


@lru_cache(maxsize=4096)
def _nearest(names: tuple[str, ...], name: str) -> tuple[str, ...]:
    return _index(names).nearest(name)


class Absences:
    def __init__(self, libraries: Libraries, signatures: Signatures, follower: Follower, part: Part) -> None:
        self._libraries, self._signatures, self._follower, self._part = libraries, signatures, follower, part
        self._names, self._tables = follower.names, follower.tables

    def of_member(self, use: Use, link: Member, found: Lookup, *, is_called: bool) -> Checked | None:
        owner = next(filter(self._libraries.covers, found.lacking), None)
        if owner is None or link.name in self._follower.flow.assigned or self.may_be_a_variables(link):
            return None
        name = f"{owner.name}.{link.name}"
        if ":" not in owner.path and self._libraries.view.try_to_ask(Questions.is_shared, owner.path):
            return not_installed(use, name)
        lacking = (link.is_module or self._lacks(each, link.name, is_called) for each in found.lacking)
        if not found.is_certain or not all(lacking):
            return Checked(
                use, "unchecked", Reason.OFF_CATALOG, name, f"{name} was not found, but may exist at run time"
            )
        return (
            guarded(use, name)
            if link.guarded and not self._is_last_resort(use)
            else self._invented(use, owner, link.name, as_module=link.is_module)
        )

    def of_starred(self, use: Use, call: Call, name: Name) -> Checked | None:
        """A bare name that nothing binds is invented where every `import *` is known."""
        modules = [self._names.imported(module)[0] for module in name.star_modules]
        if self._names.starred(name) or is_builtin(name) or name.path in _OF_NOTEBOOKS or modules[_MOST_STARS:]:
            return None
        if not all(self._libraries.covers(each) and self._lacks(each, name.path, True) for each in modules):
            return None
        return guarded(use, name.path) if call.guarded else self._invented(use, modules[0], name.path)

    def may_be_a_variables(self, link: Member) -> bool:
        """Whether its chain starts from an unbound name, which may be a variable named as a module or a builtin."""
        root = link.root
        if link.owner is root and root.origin == "unbound" and is_builtin(root):  # as `input.shape` does
            return root.path not in ("str", "bytes", "int", "float", "dict")
        if (
            root.origin != "unbound"
            or is_builtin(root)
            or root.path in self._libraries.aliases
            or self._names.starred(root)
        ):
            return False
        is_method = link.owner is root and link.name in METHODS_OF_VALUES and self._names.is_standard(root)
        return is_method or self._names.is_guess(root) or root.path not in self._called_roots

    def _lacks(self, owner: Type, name: str, is_called: bool) -> bool:
        # What is declared as a library's class may be of one of the answer's subclasses.
        if owner.kind == "instance" and any(name in cls.members and cls.bases for cls in self._follower.flow.classes):
            return False
        is_subclassed = self._follower.own.class_of(owner) is not None
        bare = owner._replace(detail=None) if is_subclassed else owner
        absence = self._libraries.view.try_to_ask(Questions.absence, bare, name, self._names.packages, is_subclassed)
        if not absence or (absence.unless and self._tables.mentions(absence.unless)):
            return False
        if absence.doubt == Doubt.COLUMN:
            return is_called or not self._tables.may_have_column(name)
        if absence.doubt == Doubt.UNSPELLED or (absence.doubt == Doubt.DATA and is_called):
            return not self._tables.is_spelled(name)
        return absence.doubt == Doubt.ABSENT

    def _invented(self, use: Use, owner: Type, member: str, *, as_module: bool = False) -> Checked:
        alike = _nearest(self._libraries.view.try_to_ask(Questions.names, owner._replace(args=())) or (), member)
        nearest = [each for each in alike if each != member]
        name, suggestions = f"{owner.name}.{member}", tuple(f"{owner.name}.{each}" for each in nearest)
        is_other_kind = as_module and member in alike
        cause = f"is no module: write `from {owner.name} import {member}`" if is_other_kind else "does not exist"
        checked = absent(use, name, f"{name} {cause}", suggestions)
        for callee in self._libraries.types(Questions.suggested, owner, nearest[0])[:1] if nearest else ():
            if callee.kind in ("object", "method"):
                self._signatures.remember(suggestions[0], self._libraries.view, callee)
                checked.meant = next(iter(self._signatures.options(self._libraries.view, callee)), None)
        return checked

    def _is_last_resort(self, use: Use) -> bool:
        """Whether it is a fallback import, and what it stands in for may well fail."""
        tried = use.fallback_for if isinstance(use, Import) else ()
        return any(UNKNOWN in self._follower.type_of(each.target) for each in tried)

    @cached_property
    def _called_roots(self) -> set[str]:
        return {call.root.path for call in map(written_as, self._part.uses) if isinstance(call, Call)}

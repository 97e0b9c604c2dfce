"""What a name that the answer does not bind may mean."""

import sys
from contextlib import suppress

from apizoo.environment.interpreter import LibraryError
from apizoo.environment.worker.questions import Presence, Questions
from apizoo.environment.worker.types import ANYTHING, Type, Types, union
from apizoo.reading.expressions import Expression, Member, Name
from apizoo.reading.uses import Import, Part
from bench.judge.check.installed.libraries import BUILTINS, Libraries
from bench.judge.check.language import is_builtin

# Modules whose names more often stand for a variable, or for something imported from elsewhere.
_AMBIGUOUS = frozenset(
    "array calendar cmd code copy dataset datasets datetime email graph html image io locale numbers operator parser "
    "profile queue random resource select signal site stat stats string symbol test time token tree types".split()
)


class Names:
    def __init__(self, libraries: Libraries, part: Part) -> None:
        self._libraries = libraries
        self._own_modules = part.own_modules
        targets = [use.target for use in part.uses if isinstance(use, Import)]
        self._has_imports = bool(targets)
        roots = {each.root.path for each in targets if libraries.may_import(each.root.path)}
        self.packages = tuple(sorted(part.own_modules.get(root, root) for root in roots))  # or the project's paths
        for target in targets:  # wherever an import stands, what it does to the libraries holds throughout
            with suppress(LibraryError):
                self._import(target)

    def _import(self, target: Expression) -> None:
        if isinstance(target, Member) and not target.is_module:
            if self.presence(target.owner.path) == Presence.FOUND:
                self._libraries.member(Type("object", target.owner.path), target.name)
        else:
            self.presence(target.path)

    def presence(self, module: str) -> Presence | None:
        """Raises LibraryError."""
        return None if module.partition(".")[0] in self._own_modules else self._libraries.presence(module)

    def imported(self, name: str) -> Types:
        with suppress(LibraryError):
            if self.presence(name) == Presence.FOUND:
                return (Type("object", name),)
        return ANYTHING

    def unbound(self, name: Name) -> Types:
        starred = self.starred(name)
        if is_builtin(name):
            return union([starred, self._libraries.types(Questions.member, BUILTINS, name.path) or ANYTHING])
        if starred:
            return starred
        if name.path in self._libraries.aliases:
            return self.imported(self._libraries.aliases[name.path])
        # A snippet leaves its imports unsaid. In a program that has some, the name is only unbound.
        is_meant = not self._has_imports or name.path == self._libraries.package.partition(".")[0]
        return self.imported(name.path) if is_meant else ANYTHING

    def starred(self, name: Name) -> Types:
        """What an `import *` may have bound it to."""
        try:
            modules = union(map(self.imported, name.star_modules))
            return union(self._libraries.member(each, name.path) if each.path else ANYTHING for each in modules)
        except LibraryError:
            return ANYTHING

    def is_guess(self, name: Name) -> bool:
        """Whether taking it for a module is too uncertain to prove an invention."""
        is_own_package = name.path == self._libraries.package
        return name.origin == "unbound" and name.path in _AMBIGUOUS and not is_own_package and not self.starred(name)

    @staticmethod
    def is_standard(name: Name) -> bool:
        return name.path in sys.stdlib_module_names

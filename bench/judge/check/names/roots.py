"""What the first name of a chain may mean."""

import sys
from contextlib import suppress
from functools import cached_property

from apizoo.environment.worker.questions import LibraryError
from apizoo.environment.worker.types import ANYTHING, UNKNOWN, Types, union
from apizoo.reading.expressions import Call, Member, Name
from apizoo.reading.uses import Import, Part, written_as
from bench.judge.check.language import METHODS_OF_VALUES, is_builtin
from bench.judge.check.names.namespace import BUILTINS, Namespace

_OF_NOTEBOOKS = frozenset(["display", "get_ipython", "_"])
_MOST_STARS = 7  # the reader remembers no more than one more


class Roots:
    def __init__(self, namespace: Namespace, part: Part) -> None:
        self._namespace, self._part = namespace, part

    def module(self, path: str) -> Types:
        """Raises LibraryError."""
        return ANYTHING if path.partition(".")[0] in self._part.own_modules else self._namespace.module(path)

    def imported(self, path: str) -> Types:
        try:
            return self.module(path) or ANYTHING
        except LibraryError:
            return ANYTHING

    def unbound(self, name: Name) -> Types:
        starred, namespace = self._starred(name), self._namespace
        if is_builtin(name):
            return union([starred, namespace.member(BUILTINS, name.path) or ANYTHING])
        if starred and UNKNOWN not in starred:
            return starred
        paths = [namespace.aliases[name.path]] if name.path in namespace.aliases else []
        # A snippet leaves its imports unsaid. In a program that has some, the name is only unbound.
        if namespace.is_about(name.path) or not (paths or self._has_imports):
            paths.insert(0, name.path)
        return union([starred, *(each for each in map(self.imported, paths) if each != ANYTHING)]) or ANYTHING

    def _starred(self, name: Name) -> Types:
        """What an `import *` may have bound it to."""
        with suppress(LibraryError):
            modules = union(map(self.imported, name.star_modules))
            return union(self._namespace.member(each, name.path) if each.path else ANYTHING for each in modules)
        return ANYTHING

    def stars_without(self, name: Name) -> Types:
        """The modules of the program's `import *`, if each is known and nothing else can provide this name."""
        if is_builtin(name) or name.path in _OF_NOTEBOOKS or name.star_modules[_MOST_STARS:] or self._starred(name):
            return ()
        return union(map(self.imported, name.star_modules))

    def may_be_a_variables(self, link: Member) -> bool:
        """Whether its chain starts from an unbound name, which may be a variable named as a module or a builtin."""
        root = link.root
        if root.origin != "unbound" or self._starred(root) or self._namespace.client(link):
            return False
        if is_builtin(root):  # as in `input.shape`
            return link.owner is root and root.path not in ("str", "bytes", "int", "float", "dict")
        is_standard = root.path in sys.stdlib_module_names
        if root.path in self._namespace.aliases and not is_standard:
            return False
        is_method = link.owner is root and link.name in METHODS_OF_VALUES and is_standard
        return is_method or self._namespace.is_guess(root.path) or root.path not in self._called

    @cached_property
    def _has_imports(self) -> bool:
        return any(isinstance(use, Import) for use in self._part.uses)

    @cached_property
    def _called(self) -> set[str]:
        return {call.root.path for call in map(written_as, self._part.uses) if isinstance(call, Call)}

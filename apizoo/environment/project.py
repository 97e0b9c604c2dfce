"""The project around a file: its root, and the modules that are its own."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

_ROOT_MARKS = ("pyproject.toml", "setup.py", "setup.cfg", ".git")
_MODULE_SUFFIXES = (".py", ".pyw", ".pyi", ".pyx", ".so", ".pyd")


class _Listing(NamedTuple):
    """By name, the path of each thing that could be imported from some folders."""

    modules: dict[str, str]
    unless_installed: dict[str, str]  # such as a folder with no `__init__.py`: a library of its name comes first


def project_roots(folder: Path) -> list[Path]:
    """The projects that hold an absolute `folder`, innermost first, up to the top of its repository."""
    roots = []
    for each in (folder, *folder.parents):
        marks = [mark for mark in _ROOT_MARKS if os.path.lexists(each / mark)]
        if marks:
            roots.append(each)
        if ".git" in marks:
            return roots
    return roots[:1]


def scanned_trees(paths: Iterable[Path]) -> tuple[Path, ...]:
    """The folders whose programs came with these paths: their repositories, and the working folder around them."""
    here, trees = Path.cwd(), []
    for path in map(Path.resolve, paths):
        folder = path if path.is_dir() else path.parent
        repositories = (each for each in folder.parents if os.path.lexists(each / ".git"))
        around = [*project_roots(folder), *repositories, *([here] if folder.is_relative_to(here) else [])]
        # A home folder, or a whole disk, holds the user's own tools too.
        trees += [folder, *(each for each in around if each not in (each.parent, Path.home().resolve()))]
    unique = dict.fromkeys(trees)
    return tuple(each for each in unique if not any(parent in unique for parent in each.parents))


class OwnModules:
    def __init__(self, is_library: Callable[[str], bool], asked_for: Collection[str] = ()) -> None:
        """The packages `asked_for` are to be checked, even if they are the project's."""
        self._is_library = lru_cache(maxsize=None)(is_library)
        self._asked_for = asked_for
        self._list = lru_cache(maxsize=64)(_list)
        self._seen_from = lru_cache(maxsize=64)(self._find)

    def refresh(self) -> None:
        for cached in (self._is_library, self._list, self._seen_from):
            cached.cache_clear()

    def of(self, file: Path, imported: Iterable[str]) -> Mapping[str, str]:
        """The path of each top-level module of the project's that `file` can import.

        Only of the names `imported` is it asked whether a library has them, since asking imports that library.
        """
        modules, unless_installed = self._seen_from(file.parent)
        doubtful = (name for name in imported if name in unless_installed)
        own = {name: unless_installed[name] for name in doubtful if not self._is_library(name)}
        return modules | own if own else modules

    def _find(self, folder: Path) -> _Listing:
        top = folder = folder.resolve()
        while os.path.lexists(top / "__init__.py") and top != top.parent:
            top = top.parent
        roots = [*project_roots(folder), Path.cwd()]
        modules: dict[str, str] = {}
        unless_installed: dict[str, str] = {}
        for each in dict.fromkeys([top, *(each for root in roots for each in (root, root / "src"))]):
            # A package's modules are not top-level ones, even where it is the working folder.
            if each == top or not os.path.lexists(each / "__init__.py"):
                listing = self._list(each)
                modules, unless_installed = listing.modules | modules, listing.unless_installed | unless_installed
        # A test runner, or the file itself, may put a folder above it on the path.
        for each in takewhile(lambda each: any(map(each.is_relative_to, roots[:-1])), top.parents):
            unless_installed = self._list(each).modules | self._list(each).unless_installed | unless_installed
        for name in self._asked_for:
            modules.pop(name, None)
            unless_installed.pop(name, None)
        return _Listing(modules, {name: path for name, path in unless_installed.items() if name not in modules})


def _list(folder: Path) -> _Listing:
    listing = _Listing({}, {})
    try:
        entries = [*os.scandir(folder)]
    except OSError:
        return listing
    for entry in entries:
        if entry.name.endswith(_MODULE_SUFFIXES) and (name := entry.name.partition(".")[0]).isidentifier():
            listing.modules.setdefault(name, entry.path)
        elif entry.name.isidentifier() and os.path.isdir(entry):  # noqa: PTH112 (it never raises)
            is_package = os.path.lexists(Path(entry, "__init__.py"))
            (listing.modules if is_package else listing.unless_installed)[entry.name] = entry.path
    return listing

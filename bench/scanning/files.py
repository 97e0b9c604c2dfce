"""Finding the files to scan."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from apizoo.errors import InputError
from apizoo.io.files import open_binary
from bench.scanning.sources import JAVASCRIPT_SUFFIXES, SUFFIXES

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_NOT_SOURCE = frozenset("node_modules __pycache__ site-packages build _build dist".split())
_SOURCE = (*SUFFIXES, *JAVASCRIPT_SUFFIXES)
_GENERATED = (".min.js", ".d.ts", ".d.mts", ".d.cts")
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


class _Ignored(NamedTuple):
    """The patterns of one `.gitignore`."""

    folder: str  # absolute, and ending in a separator
    patterns: "GitIgnoreSpec"


def find_files(paths: Iterable[Path]) -> tuple[list[Path], dict[Path, OSError]]:
    """The files, each once, and the folders that could not be listed. What is named is never skipped."""
    named = [*paths]
    files: dict[str, Path] = {}
    unlisted: dict[Path, OSError] = {}
    for path in named:
        if not path.exists():
            raise InputError("no such file or folder", path)
        if not path.is_dir() and not _is_source(path):
            raise InputError("is not Python (.py), a notebook (.ipynb), Markdown (.md), JavaScript or TypeScript", path)
        found = _walk(path, _ignored_above(path.resolve()), unlisted) if path.is_dir() else [path]
        for file in found:
            files.setdefault(os.path.realpath(file), file)
    if not files and not unlisted:
        raise _no_files(named)
    return [*files.values()], unlisted


def without_javascript(files: Sequence[Path], named: Sequence[Path]) -> list[Path]:
    """For a catalog that has no HTTP operations, and so nothing to hold JavaScript against."""
    kept = [file for file in files if file.suffix.lower() not in JAVASCRIPT_SUFFIXES or file in named]
    if files and not kept:
        raise _no_files(named, ": JavaScript and TypeScript are checked only against an HTTP API, given by --catalog")
    return kept


def _no_files(named: Sequence[Path], advice: str = "") -> InputError:
    return InputError(
        f"found no Python, notebook or Markdown file in {', '.join(map(str, named)) or 'no path'}{advice}"
    )


def _is_source(file: Path) -> bool:
    if file.suffix.lower() in _SOURCE or not file.is_file():
        return file.suffix.lower() in _SOURCE
    with open_binary(file) as stream:
        first = stream.readline(200)
    return first.startswith(b"#!") and (b"python" in first or b"uv run" in first)


def _walk(top: Path, outer: Sequence[_Ignored], unlisted: dict[Path, OSError]) -> Iterator[Path]:
    """In the order of names. Links to folders are not followed."""
    pending = [(top, outer)]
    while pending:
        folder, rules = pending.pop()
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
            real = folder.resolve()
            rules = [*rules, *_ignored_in(real)]
        except OSError as error:
            unlisted[folder] = error
            continue
        inner = []
        for entry in entries:
            if entry.name.startswith("."):
                continue
            if entry.is_dir(follow_symlinks=False):
                if _may_hold_source(entry) and not _is_ignored(f"{real}{os.sep}{entry.name}{os.sep}", rules):
                    inner.append((folder / entry.name, rules))
            elif _is_written(entry.name.lower()) and not _is_ignored(f"{real}{os.sep}{entry.name}", rules):
                yield folder / entry.name
        pending += reversed(inner)


def _is_written(name: str) -> bool:
    return name.endswith(_SOURCE) and not name.endswith(_GENERATED)


def _may_hold_source(folder: os.DirEntry[str]) -> bool:
    def has(name: str) -> bool:
        return os.path.lexists(Path(folder, name))

    if folder.name in _NOT_SOURCE or folder.name.endswith(".egg-info"):
        return has("__init__.py")  # a package may be called `build`
    return not any(map(has, _ENVIRONMENT_MARKS))


def _ignored_above(folder: Path) -> list[_Ignored]:
    """The rules of the repository that holds it. They do not apply where they ignore the folder itself."""
    above = [folder, *folder.parents]
    depth = next((depth for depth, each in enumerate(above) if os.path.lexists(each / ".git")), 0)
    rules = [rule for each in above[depth:0:-1] for rule in _ignored_in(each)]
    return [] if _is_ignored(f"{folder}{os.sep}", rules) else rules


def _ignored_in(folder: Path) -> list[_Ignored]:
    file = folder / ".gitignore"
    if not file.is_file():
        return []
    from pathspec import GitIgnoreSpec

    patterns = GitIgnoreSpec.from_lines(file.read_text("utf-8-sig", "replace").splitlines())
    return [_Ignored(f"{folder}".rstrip(os.sep) + os.sep, patterns)]


def _is_ignored(path: str, rules: Sequence[_Ignored]) -> bool:
    """The innermost file that has a say decides."""
    for rule in reversed(rules):
        if (is_ignored := rule.patterns.check_file(path.removeprefix(rule.folder)).include) is not None:
            return is_ignored
    return False

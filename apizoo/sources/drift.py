"""`drift`: tasks on APIs that changed between two releases of a library."""

import logging
import shutil
import sys
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from apizoo.catalogs.data import DATA
from apizoo.errors import InputError
from apizoo.model import Api, Catalog, Installation, Task

logger = logging.getLogger(__name__)

PROVENANCE = "Tasks are model-written. Each accepted call and each old habit is run by a test."
_PYTHON = "3.11"  # the one version for which all the releases, old and new, have wheels
_MOST_ALIKE = 4


class DriftLibrary(NamedTuple):
    name: str  # its distribution's
    release: str
    older: str  # a release under which the habits work
    tasks: tuple[Task, ...]
    habits: dict[str, str]  # by task id, the call that no longer works. A task on a new API has none.


def read_libraries() -> list[DriftLibrary]:
    """Installs nothing."""
    return [*map(_read_library, sorted((DATA / "drift").glob("*.toml")))]


def _read_library(file: Path) -> DriftLibrary:
    data = tomllib.loads(file.read_text("utf-8"))
    rows = {f"{file.stem}/{key}": row for key, row in data["tasks"].items()}
    start = f"Using {data['title']} {data['release']},"
    tasks = (
        Task(key, f"{start} {row['question']}", tuple(row["accept"]), ("**",), domain=file.stem, origin="model-written")
        for key, row in rows.items()
    )
    habits = {key: row["habit"] for key, row in rows.items() if "habit" in row}
    return DriftLibrary(file.stem, data["release"], data["older"], tuple(tasks), habits)


def outline() -> Catalog:
    """Its tasks, without the libraries that judge them. The libraries take turns, so that a limit covers them all."""
    turns = zip_longest(*(library.tasks for library in read_libraries()))
    tasks = tuple(task for turn in turns for task in turn if task)
    return Catalog("drift", "signatures", "Python", (), tasks, provenance=PROVENANCE)


def load_drift(python: str | Path | None = None, *, listed: bool = True) -> Catalog:
    """Each release is installed on first use, into an environment of its own."""
    libraries, interpreter = read_libraries(), _interpreter(python)
    _announce(libraries, interpreter)
    parts = tuple(_read_part(library, interpreter, listed) for library in libraries)
    return replace(outline(), apis=tuple(api for part in parts for api in _distinct(part)), parts=parts)


def _distinct(part: Catalog) -> Iterator[Api]:
    """Without most heirs of an inherited method, which would only crowd what is retrieved."""
    from apizoo.environment.prominence import by_prominence

    seen = Counter[tuple[str, str]]()
    for api in by_prominence(part) if part.apis else ():
        seen[key := (api.id.rpartition(".")[2], api.description)] += 1
        if seen[key] <= _MOST_ALIKE:
            yield api


def _interpreter(python: str | Path | None) -> str:
    from apizoo.environment.interpreter import find_python

    is_own = sys.version.startswith(f"{_PYTHON}.")
    if found := python or (sys.executable if is_own else shutil.which(f"python{_PYTHON}")):
        return find_python(found)
    raise InputError(f"drift's releases are built for Python {_PYTHON}: put it on the PATH, or name it with --python")


def _announce(libraries: Sequence[DriftLibrary], python: str) -> None:
    from apizoo.environment.releases import is_installed

    releases = [(each.name, version) for each in libraries for version in (each.release, each.older)]
    if missing := [f"{name}=={version}" for name, version in releases if not is_installed(name, version, python)]:
        logger.warning("drift will install these, each into an environment of its own: %s.", ", ".join(missing))


def _read_part(library: DriftLibrary, python: str, listed: bool) -> Catalog:
    from apizoo.environment.package import read_package
    from apizoo.environment.releases import install_release

    part = read_package(f"{library.name}=={library.release}", python, listed=listed)
    assert part.installed
    older = Installation(*install_release(library.name, library.older, python))
    return replace(part, installed=replace(part.installed, older=older), notes=())

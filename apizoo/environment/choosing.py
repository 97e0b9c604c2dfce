"""Choosing the environment that a project's code is checked against."""

import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from apizoo.environment.project import project_roots, scanned_trees
from apizoo.errors import InputError

_PLACES = ("bin/python", "Scripts/python.exe", "python.exe")


class ChosenPython(NamedTuple):
    path: str
    why: str
    not_started: str = ""  # an environment in the scanned tree, which would have come first


def choose_interpreter(paths: Sequence[Path], *, trusts_project: bool = False) -> ChosenPython:
    """That of the active environment, else of a `.venv` or `venv` that is trusted, else the one that is running."""
    for variable in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        if (active := os.environ.get(variable)) and not _is_pre_commits(Path(active)):
            if not (python := _python_in(Path(active))):
                raise InputError(f"{variable} is {active}, which holds no interpreter; give --python")
            return ChosenPython(python, f"from {variable}")
    common = Path(os.path.commonpath([path.resolve() for path in paths]))
    scanned = common if common.is_dir() else common.parent
    trees, not_started = scanned_trees(paths), ""
    for folder in (scanned, *project_roots(scanned), Path.cwd(), *project_roots(Path.cwd())):
        for name in (".venv", "venv"):
            if not (python := _python_in(folder / name)):
                continue
            if folder / name == Path(sys.prefix).resolve():
                return ChosenPython(sys.executable, "the running one")
            if trusts_project or not any(map(folder.is_relative_to, trees)):
                return ChosenPython(python, f"the project's {name}", not_started)
            not_started = not_started or str(folder / name)
    if _is_pre_commits(Path(sys.prefix)):
        return ChosenPython(_outside_hook(), "from PATH", not_started)
    return ChosenPython(sys.executable, "the running one", not_started)


def standard_library() -> tuple[str, ...]:
    """The folders of the running interpreter's own modules."""
    own = Path(os.__file__).parent
    return str(own), *(each for each in sys.path if Path(each).name in ("lib-dynload", "DLLs"))


def _python_in(environment: Path) -> str | None:
    return next(filter(None, (shutil.which(str(environment / place)) for place in _PLACES)), None)


def _is_pre_commits(environment: Path) -> bool:
    """pre-commit activates an environment of its own for a hook, which has none of the project's libraries."""
    return any(environment.glob(".install_state_v*"))


def _outside_hook() -> str:
    folders = filter(Path.is_absolute, map(Path, os.get_exec_path()))
    others = os.pathsep.join(str(each) for each in folders if not _is_pre_commits(each.parent))
    if python := shutil.which("python", path=others) or shutil.which("python3", path=others):
        return python
    raise InputError("found no environment but the hook's own; give it `args: [--python, PATH]`")

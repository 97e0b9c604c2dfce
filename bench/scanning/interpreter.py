"""Choosing the environment that a project's code is checked against."""

import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from apizoo.errors import InputError
from bench.scanning.project import project_roots

_PLACES = ("bin/python", "Scripts/python.exe", "python.exe")


class Interpreter(NamedTuple):
    path: str
    why: str


def find_interpreter(paths: Sequence[Path]) -> Interpreter:
    """That of the active environment, else of the project's `.venv` or `venv`, else the one that is running."""
    for variable in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        if (active := os.environ.get(variable)) and not _is_pre_commits(Path(active)):
            if not (python := _python_in(Path(active))):
                raise InputError(f"{variable} is {active}, which holds no interpreter; give --python")
            return Interpreter(python, f"from {variable}")
    common = Path(os.path.commonpath([path.resolve() for path in paths]))
    scanned = common if common.is_dir() else common.parent
    for folder in (scanned, *project_roots(scanned), Path.cwd(), *project_roots(Path.cwd())):
        for name in (".venv", "venv"):
            if python := _python_in(folder / name):
                return Interpreter(python, f"the project's {name}")
    return _outside_hook() if _is_pre_commits(Path(sys.prefix)) else Interpreter(sys.executable, "the running one")


def _python_in(environment: Path) -> str | None:
    return next(filter(None, (shutil.which(str(environment / place)) for place in _PLACES)), None)


def _is_pre_commits(environment: Path) -> bool:
    """pre-commit activates an environment of its own for a hook, which has none of the project's libraries."""
    return any(environment.glob(".install_state_v*"))


def _outside_hook() -> Interpreter:
    others = os.pathsep.join(each for each in os.get_exec_path() if not _is_pre_commits(Path(each).parent))
    if python := shutil.which("python", path=others) or shutil.which("python3", path=others):
        return Interpreter(python, "from PATH")
    raise InputError("found no environment but the hook's own; give it `args: [--python, PATH]`")

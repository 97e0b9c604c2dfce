"""What is installed, and whether answers about it can be kept."""

from __future__ import annotations

import os
import platform
import site
import sys
import sysconfig
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from .importing import import_module
from .sources import is_standard

_seen: set[str] = set()
_unversioned: list[str] = []


@cache
def _versioned_folders() -> tuple[str, ...]:
    own = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
    folders = [
        *own,
        *site.getsitepackages(),
        site.getusersitepackages(),
        str(Path(sys.base_prefix, "DLLs")),
        str(Path(__file__).parent),
    ]
    return tuple(os.path.join(each, "") for each in folders)  # noqa: PTH118


def describe() -> dict[str, Any]:
    """The interpreter and its distributions, and a stamp of each thing that can be imported."""
    distributions, stamps = [], [sys.version, sys.platform]
    for folder in map(Path, sys.path):
        is_versioned = f"{folder}{os.sep}".startswith(_versioned_folders())
        for entry in sorted(folder.iterdir()) if folder.is_dir() else ():
            code = entry if entry.suffix else entry / "__init__.py"
            if entry.suffix in (".dist-info", ".egg-info"):
                distributions.append(entry.stem)
            with suppress(OSError):
                if is_versioned or code.suffix == ".py":
                    changed = code.stat().st_mtime_ns
                    stamps.append(f"{entry} {changed if is_versioned else ''}")
    return {"python": platform.python_version(), "distributions": sorted(distributions), "stamps": stamps}


def of_package(package: str) -> str:
    from importlib import metadata

    root = package.partition(".")[0]
    if is_standard(root):
        return platform.python_version()
    if isinstance(version := vars(import_module(root)).get("__version__"), str):
        return version
    folder = package.replace(".", "/")
    owners = (
        each
        for each in metadata.distributions()
        if any(str(file).startswith((f"{folder}/", f"{folder}.py")) for file in each.files or ())
    )
    return next((each.version for each in owners), "")


def has_loaded_unversioned() -> bool:
    """Whether a module has come from elsewhere, as an editable install does, and so may change at any time."""
    if len(sys.modules) != len(_seen) and not _unversioned:
        for name, module in [*sys.modules.items()]:
            file = (
                None if name in _seen or "." in name or type(module) is not type(sys) else vars(module).get("__file__")
            )
            if (
                isinstance(file, str)
                and not file.startswith(_versioned_folders())
                and not name.startswith(("_", "sitecustomize"))
            ):
                _unversioned.append(name)
        _seen.update([*sys.modules])
    return bool(_unversioned)

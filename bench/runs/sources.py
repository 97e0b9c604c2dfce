"""The sources of a run, written so that they are found again from any folder."""

import os
from pathlib import Path

from apizoo.locate import source_parts

_ENVIRONMENT = "env:"


def findable(source: str | Path | None) -> str | None:
    """A name as it is; a file or an interpreter by its full path."""
    if source is None:
        return None
    return _findable_file(str(source)) if isinstance(source, Path) else "+".join(map(_findable, source_parts(source)))


def findable_python(python: str | Path) -> str:
    """Links are not followed: a virtual environment's interpreter is a link to one that lacks its packages."""
    from shutil import which

    path = Path(python).expanduser()
    found = path if path.exists() else which(python)
    return os.path.abspath(found) if found else str(python)  # noqa: PTH100


def with_python(source: str, python: str | Path) -> str:
    """`source` with each of its environments replaced by that of `python`."""
    parts = (f"{_ENVIRONMENT}{python}" if part.startswith(_ENVIRONMENT) else part for part in source_parts(source))
    return "+".join(parts)


def _findable(part: str) -> str:
    if part.startswith(_ENVIRONMENT) and (python := part.removeprefix(_ENVIRONMENT)):
        return _ENVIRONMENT + findable_python(python)
    return _findable_file(part)


def _findable_file(name: str) -> str:
    return str(Path(name).resolve()) if Path(name).is_file() else name

"""From what a user calls a catalog (a name or a path) to the catalog."""

from dataclasses import replace
from pathlib import Path

from apizoo.errors import InputError
from apizoo.formats.tasks import read_tasks
from apizoo.model import Catalog
from apizoo.shipped import load_shipped, shipped_names


def load_catalog(source: str | Path, tasks: str | Path | None = None) -> Catalog:
    """The catalog of this name or in this file. A `tasks` file takes the place of its own tasks."""
    catalog = _load(str(source))
    return catalog if tasks is None else replace(catalog, tasks=read_tasks(tasks))


def catalog_names() -> list[str]:
    return shipped_names()


def _load(source: str) -> Catalog:
    if source in shipped_names():
        return load_shipped(source)
    if (path := Path(source).expanduser()).exists():
        from apizoo.formats.detect import read_catalog_file

        return read_catalog_file(path)
    raise InputError(f"'{source}' is neither a file nor a catalog's name. Names: {', '.join(catalog_names())}")

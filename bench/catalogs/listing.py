"""Catalogs that are asked for one name at a time, and list none."""

from apizoo import Catalog, InputError


def is_environment(catalog: Catalog) -> bool:
    """It covers all that an interpreter can import."""
    return catalog.installed is not None and not catalog.installed.package


def has_environment(catalog: Catalog) -> bool:
    return any(map(is_environment, catalog.members))


def require_apis(catalog: Catalog, purpose: str) -> None:
    """Refuse an environment for work that needs a list of APIs. `purpose` is that work, as in "to search"."""
    if not catalog.apis and has_environment(catalog):
        raise InputError(f"an environment lists no APIs {purpose}; join a package to it, as in env:PYTHON+package:NAME")

"""Catalogs that are asked for one name at a time, and list none."""

from apizoo import Catalog, InputError


def require_apis(catalog: Catalog, purpose: str) -> None:
    """Refuse an environment for work that needs a list of APIs. `purpose` is that work, as in "to search"."""
    if not catalog.apis and catalog.has_environment:
        raise InputError(f"an environment lists no APIs {purpose}; join a package to it, as in env:PYTHON+package:NAME")

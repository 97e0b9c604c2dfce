"""Catalogs of what is installed: a whole environment, or one package."""

import logging
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from apizoo.environment.interpreter import LibraryError, find_python, interpreter_of
from apizoo.errors import InputError
from apizoo.model import Api, Catalog, Installation, Note, Parameter, Shape, digest
from apizoo.signature import own_call

logger = logging.getLogger(__name__)

CUSTOMARY_ALIASES = {
    "np": "numpy",
    "pd": "pandas",
    "pl": "polars",
    "nx": "networkx",
    "sns": "seaborn",
    "tf": "tensorflow",
    "plt": "matplotlib.pyplot",
    "xr": "xarray",
    "pa": "pyarrow",
    "st": "streamlit",
    "sa": "sqlalchemy",
}


def read_environment(python: str | Path) -> Catalog:
    """Its name holds no path, so that runs on two machines with the same versions are ranked together."""
    installation = Installation(find_python(python))
    versions = interpreter_of(installation, refreshed=True).versions
    minor = versions["python"].rpartition(".")[0]
    version = f"Python {minor}, {len(versions['distributions'])} packages, {digest(versions['distributions'])[:8]}"
    return Catalog(
        "env", "signatures", "Python", (), aliases=CUSTOMARY_ALIASES, version=version, installed=installation
    )


def read_package(spelled: str, python: str | Path | None, *, listed: bool) -> Catalog:
    """`spelled` is `NAME` or `NAME==VERSION`."""
    name, is_pinned, release = spelled.partition("==")
    if is_pinned:
        from apizoo.environment.releases import install_release

        python, name = install_release(name, release, find_python(python or sys.executable))
    if not all(part.isidentifier() for part in name.split(".")):
        raise InputError(f"'{name}' is not a package's import name")
    search_path = () if python else tuple(str(Path(each).absolute()) for each in sys.path)
    installation = Installation(find_python(python or sys.executable), name, search_path)
    if not interpreter_of(installation, refreshed=True).ask("is_installed", name):
        raise InputError(f"the package '{name}' cannot be imported: {installation.python} does not have it")
    # Until it is listed or asked about, nothing is imported: it may be the very code that is to be judged.
    version = installed_version(installation) if listed else ""
    aliases = {alias: module for alias, module in CUSTOMARY_ALIASES.items() if f"{module}.".startswith(f"{name}.")}
    library = f"{name} {version}".strip()
    catalog = Catalog(
        f"package:{spelled}", "signatures", library, (), aliases=aliases, version=version, installed=installation
    )
    return _with_listing(catalog, installation) if listed else catalog


def installed_version(installation: Installation) -> str:
    name, interpreter = installation.package, interpreter_of(installation)
    try:
        if isinstance(interpreter.ask("module", name), str):
            raise InputError(f"the package '{name}' cannot be imported: {installation.python} does not have it")
        version = interpreter.ask("version", name)
    except LibraryError as error:
        raise InputError(f"the package {error}") from None
    return version if isinstance(version, str) else ""


def _with_listing(catalog: Catalog, installation: Installation) -> Catalog:
    try:
        listing = interpreter_of(installation).ask("listing", installation.package)
    except LibraryError as error:
        raise InputError(f"the package '{installation.package}' cannot be listed: {error}") from None
    if listing is ...:
        raise InputError(f"the package '{installation.package}' cannot be listed: its objects cannot be inspected")
    apis: dict[str, Api] = {}
    for row in listing["apis"]:
        apis.setdefault(row["id"], _api(row, apis))
    return replace(
        catalog,
        apis=tuple(apis.values()),
        known={owner: tuple(names) for owner, names in listing["known"].items()},
        same_as=listing["same_as"],
        notes=tuple(Note("skipped", *each) for each in listing["skipped"]),
    )


def _api(row: dict[str, Any], earlier: dict[str, Api]) -> Api:
    parameters = tuple(
        Parameter(name, kind, required, default, Shape(choices=tuple(choices)) if choices else None)
        for name, kind, required, default, choices in row["parameters"]
    )
    made, is_method, rest = row["id"].partition("()")
    callee = earlier[made].call + rest if is_method and made in earlier else row["id"]
    return Api(
        row["id"],
        own_call(callee, parameters),
        row["summary"],
        (row["domain"],),
        parameters,
        aliases=tuple(row["aliases"]),
    )


def while_installed(stored: Catalog) -> Catalog:
    """An added package is asked for as long as that version is installed. After that, its listing is all there is."""
    if not (installation := stored.installed):
        return stored
    if not installation.package:
        return replace(stored, version=read_environment(installation.python).version)
    with suppress(InputError):
        interpreter_of(installation, refreshed=True)
        if installed_version(installation) == stored.version:
            return stored
    logger.warning("%s is no longer installed, so only its listed names are checked.", stored.library)
    return replace(stored, installed=None)

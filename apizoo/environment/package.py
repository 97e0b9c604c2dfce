"""Catalogs of what is installed: a whole environment, or one package."""

import logging
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from apizoo.environment.interpreter import Interpreter, find_python
from apizoo.environment.worker.libraries.facts import CUSTOMARY_ALIASES
from apizoo.environment.worker.questions import LibraryError, Presence, Questions
from apizoo.errors import InputError
from apizoo.kinds.functions import own_call
from apizoo.model import Api, Catalog, Installation, Note, Parameter, Shape, digest

logger = logging.getLogger(__name__)


def installed_versions(installation: Installation) -> dict[str, str]:
    """Of Python and of every distribution. Nothing is imported."""
    with Interpreter(installation) as interpreter:
        setup = interpreter.setup
    named = (each.split("-") for each in setup.distributions)
    return {"python": setup.python} | {name: "".join(rest[:1]) for name, *rest in named}


def read_environment(python: str | Path, judged_files: tuple[str, ...] = ()) -> Catalog:
    """Its name holds no path, so that runs on two machines with the same versions are ranked together."""
    installation = Installation(find_python(python), judged_files=judged_files)
    with Interpreter(installation) as interpreter:
        setup = interpreter.setup
    minor = setup.python.rpartition(".")[0]
    version = f"Python {minor}, {len(setup.distributions)} packages, {digest(setup.distributions)[:8]}"
    return Catalog(
        "env", "signatures", "Python", (), aliases=CUSTOMARY_ALIASES, version=version, installed=installation
    )


def read_package(
    spelled: str, python: str | Path | None, *, listed: bool, judged_files: tuple[str, ...] = ()
) -> Catalog:
    """`spelled` is `NAME` or `NAME==VERSION`."""
    name, is_pinned, release = spelled.partition("==")
    if is_pinned:
        from apizoo.environment.releases import install_release

        python, name = install_release(name, release, find_python(python or sys.executable))
    if not all(part.isidentifier() for part in name.split(".")):
        raise InputError(f"'{name}' is not a package's import name")
    search_path = () if python else tuple(str(Path(each).absolute()) for each in sys.path)
    installation = Installation(find_python(python or sys.executable), name, search_path, judged_files)
    aliases = {alias: module for alias, module in CUSTOMARY_ALIASES.items() if f"{module}.".startswith(f"{name}.")}
    catalog = Catalog(f"package:{spelled}", "signatures", name, (), aliases=aliases, installed=installation)
    with Interpreter(installation) as interpreter:
        if not interpreter.is_installed(name):
            raise _not_installed(installation)
        if not listed:  # nothing is imported: it may be the very code that is to be judged
            return catalog
        version = _version(interpreter, installation)
        return _with_listing(replace(catalog, library=f"{name} {version}".strip(), version=version), interpreter, name)


def _not_installed(installation: Installation) -> InputError:
    return InputError(
        f"the package '{installation.package}' cannot be imported: {installation.python} does not have it"
    )


def _version(interpreter: Interpreter, installation: Installation) -> str:
    try:
        if interpreter.view.ask(Questions.presence, installation.package) != Presence.FOUND:
            raise _not_installed(installation)
        return interpreter.view.ask(Questions.version, installation.package) or ""
    except LibraryError as error:
        raise InputError(f"the package {error}") from None


def _with_listing(catalog: Catalog, interpreter: Interpreter, package: str) -> Catalog:
    try:
        listing = interpreter.view.ask(Questions.listing, package)
    except LibraryError as error:
        raise InputError(f"the package '{package}' cannot be listed: {error}") from None
    if listing is None:
        raise InputError(f"the package '{package}' cannot be listed: its objects cannot be inspected")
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


def while_installed(stored: Catalog, judged_files: tuple[str, ...] = ()) -> Catalog:
    """An added package is asked for as long as that version is installed. After that, its listing is all there is."""
    if not stored.installed:
        return stored
    installation = replace(stored.installed, judged_files=judged_files)
    if not installation.package:
        version = read_environment(installation.python, judged_files).version
        return replace(stored, version=version, installed=installation)
    with suppress(InputError), Interpreter(installation) as interpreter:
        if _version(interpreter, installation) == stored.version:
            return replace(stored, installed=installation)
    logger.warning("%s is no longer installed, so only its listed names are checked.", stored.library)
    return replace(stored, installed=None)

"""One release of a package, installed on first use into an environment of its own."""

import json
import logging
import os
import re
import shutil
import subprocess
import sys
import tomllib
from datetime import UTC, datetime, timedelta
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import NamedTuple

from packaging.specifiers import Specifier
from packaging.utils import canonicalize_name, canonicalize_version
from packaging.version import InvalidVersion, Version

from apizoo.catalogs.import_names import in_namespace, listed_distribution, listed_modules
from apizoo.environment.release_modules import provided_modules
from apizoo.environment.uv_command import run_uv
from apizoo.errors import InputError
from apizoo.io.files import write_text
from apizoo.io.home import cache_folder

logger = logging.getLogger(__name__)

_WORD = r"[A-Za-z0-9](?:[A-Za-z0-9._-]{0,78}[A-Za-z0-9])?"
_NAME = re.compile(rf"({_WORD})(?:\[({_WORD}(?:, ?{_WORD})*)\])?")
_DESCRIBE = "import sys, sysconfig; print(sys.implementation.name, *sys.version_info[:2], sysconfig.get_platform())"
_IMPORT = "import importlib, sys; importlib.import_module(sys.argv[1])"
_RECORD = "installed.json"
_GRACE = timedelta(days=7)  # packages that are released together reach the index one by one
_SECONDS = 120
_NEWEST = "the newest dependencies"
_WHEELS = "--only-binary=:all:"


class Release(NamedTuple):
    python: str  # the interpreter of its own environment
    module: str  # the import name to cover


class _Wanted(NamedTuple):
    distribution: str
    extras: tuple[str, ...]
    version: str

    def __str__(self) -> str:
        extras = f"[{','.join(self.extras)}]" if self.extras else ""
        return f"{self.distribution}{extras}=={self.version}"


def install_release(name: str, version: str, python: str) -> Release:
    """Install `name`, an import name or a distribution's, for the version of Python that `python` is."""
    name, wanted = _read_wanted(name, version)
    folder = _folder(wanted, python)
    interpreter, modules = _installed(folder) or _install_once(wanted, python, folder)
    # `discord.py` only looks like a part of `discord`.
    is_part = any(name.startswith(f"{module}.") for module in modules) and not listed_modules(name)
    return Release(interpreter, name if is_part or name in modules else modules[0])


def is_installed(name: str, version: str, python: str) -> bool:
    return _installed(_folder(_read_wanted(name, version)[1], python)) is not None


def _read_wanted(name: str, version: str) -> tuple[str, _Wanted]:
    """Also the name without its extras."""
    if not (match := _NAME.fullmatch(name)):
        raise InputError(f"'{name}' is not a package's name")
    try:
        version = str(Version(version))
    except InvalidVersion:
        raise InputError(f"'{version}' is not one version of {name}, such as 1.4.0") from None
    name, extras = match[1], {canonicalize_name(each.strip()) for each in (match[2] or "").split(",") if each}
    return name, _Wanted(canonicalize_name(_distribution_of(name)), tuple(sorted(extras)), version)


def _folder(wanted: _Wanted, python: str) -> Path:
    key = "+".join([wanted.distribution, *wanted.extras])
    return cache_folder().absolute() / "releases" / _describe(python) / f"{key}-{canonicalize_version(wanted.version)}"


def _distribution_of(name: str) -> str:
    if listed := listed_distribution(name):
        return listed
    root = name.partition(".")[0]
    if root in sys.stdlib_module_names:
        raise InputError(f"{root} is part of Python, and has no releases: choose its version with --python")
    # `scipy.stats` is part of scipy; a distribution called scipy-stats would be a stranger's.
    return root if root.isidentifier() and not in_namespace(name) else name


@cache
def _describe(python: str) -> str:
    """As in `cpython-3-11-linux-x86_64`."""
    try:
        done = subprocess.run([python, "-I", "-S", "-c", _DESCRIBE], input=b"", capture_output=True, timeout=_SECONDS)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InputError(f"cannot be run: {getattr(error, 'strerror', 'it does not answer')}", python) from None
    if done.returncode or not re.fullmatch(rb"\w+ 3 \d+ [\w.-]+\s*", done.stdout):
        raise InputError("is not a Python 3 interpreter", python)
    return "-".join(done.stdout.decode().lower().split())


def _installed(folder: Path) -> tuple[str, list[str]] | None:
    """Its interpreter and its modules, if an install was finished and can still be run."""
    try:
        record = json.loads((folder / _RECORD).read_bytes())
        interpreter = _interpreter(folder / record["environment"])
        return (str(interpreter), record["modules"]) if interpreter.exists() else None
    except (OSError, ValueError, LookupError, TypeError):
        return None


def _interpreter(environment: Path) -> Path:
    return environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def _install_once(wanted: _Wanted, python: str, folder: Path) -> tuple[str, list[str]]:
    from filelock import FileLock

    folder.parent.mkdir(parents=True, exist_ok=True)
    logger.warning("Installing %s and what it needs into %s: this runs their code.", wanted, folder)
    with FileLock(f"{folder}.lock"):
        if found := _installed(folder):
            return found
        shutil.rmtree(folder, ignore_errors=True)
        # A new name each time, since the uv of a killed process may still be writing under the last one.
        environment = folder / os.urandom(4).hex()
        try:
            modules = _install(wanted, python, environment)
        except InputError as error:
            shutil.rmtree(folder, ignore_errors=True)
            raise InputError(f"{wanted} could not be installed: {error}") from None
        write_text(folder / _RECORD, json.dumps({"environment": environment.name, "modules": modules}))
        return str(_interpreter(environment)), modules


def _install(wanted: _Wanted, python: str, environment: Path) -> list[str]:
    """With the first choice of dependencies under which it imports. Gives its modules."""
    day = _release_day(wanted, python, environment.with_name("pylock.toml"))
    choices: dict[str, list[str]] = {_NEWEST: []}
    if day:
        # Old sources are slow to build, and often fail on a new Python, so they come after the newest wheels.
        dated, label = f"--exclude-newer={(day + _GRACE).date()}", f"the dependencies of {day.date()}"
        choices = {label: [dated, _WHEELS], **choices, f"{label}, built from source": [dated]}
    choices["the oldest dependencies"] = ["--resolution=lowest", _WHEELS]
    failures: dict[str, InputError] = {}
    for label, options in choices.items():
        if failures:
            logger.warning("That did not work; trying %s with %s.", wanted, label)
        try:
            return _attempt(wanted, python, environment, *options)
        except InputError as error:
            failures[label] = error
    raise failures[_NEWEST]  # the one that users can repeat by hand


def _release_day(wanted: _Wanted, python: str, lock: Path) -> datetime | None:
    """When its files for this Python were published, if the index says."""
    lock.parent.mkdir(exist_ok=True)
    run_uv("pip", "compile", "-", "--no-deps", "--no-sources", f"--python={python}", f"-o={lock}", stdin=str(wanted))
    packages = tomllib.loads(lock.read_text("utf-8")).get("packages", ())
    lock.unlink()  # it may hold the index's credentials
    files = (file for package in packages for file in package.get("wheels") or [package.get("sdist", {})])
    return max((file["upload-time"].astimezone(UTC) for file in files if "upload-time" in file), default=None)


def _attempt(wanted: _Wanted, python: str, environment: Path, *options: str) -> list[str]:
    """Install it afresh, see that it imports, and give its modules."""
    interpreter = _interpreter(environment)
    # A project's settings may ask to compile every file, though few are ever imported.
    install = ("pip", "install", "--no-sources", "--no-compile-bytecode", f"--python={interpreter}")
    run_uv("venv", "--clear", "--no-project", f"--python={python}", str(environment))
    run_uv(*install, *options, str(wanted))
    sites = [*map(str, environment.glob("[Ll]ib/site-packages")), *map(str, environment.glob("lib/*/site-packages"))]
    found = next(iter(distributions(name=wanted.distribution, path=sites)), None)
    if not found or not Specifier(f"=={wanted.version}").contains(found.version, prereleases=True):
        raise InputError("uv's settings put another version in its place, or put it elsewhere")
    modules = provided_modules(found)
    failure = _import_failure(interpreter, modules[0])
    if re.search(r"No module named '(pkg_resources|distutils)'", failure):
        run_uv(*install, "setuptools<81")  # older releases take it for granted
        failure = _import_failure(interpreter, modules[0])
    if failure:
        raise InputError(f"`import {modules[0]}` fails with {failure}")
    return modules


def _import_failure(interpreter: Path, module: str) -> str:
    """The last line of the error; empty where there is none."""
    command = [str(interpreter), "-I", "-c", _IMPORT, module]
    try:
        done = subprocess.run(command, input=b"", capture_output=True, cwd=interpreter.parent, timeout=_SECONDS)
    except subprocess.TimeoutExpired:
        return ""  # other dependencies would be no quicker
    lines = done.stderr.decode(errors="replace").strip().splitlines() or [f"status {done.returncode}"]
    return lines[-1][:300] if done.returncode else ""

"""Importing libraries, and nothing that should not be imported."""

from __future__ import annotations

import ast
import importlib
import importlib.util
import re
import sys
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

_PROGRAMS = frozenset("antigravity this idlelib turtledemo test __hello__ __phello__".split())
_SCRIPTS = frozenset("__main__ setup conftest".split())
_ACTIONS = r"\w+\.run|(?:\w+\.)*(?:main|cli|mainloop|input|exit|parse_args)|os\.system|(?:subprocess|webbrowser)\.\w+"
_MAY_ACT = re.compile(rf"^(?:\w+ = )?(?:run|{_ACTIONS})\(".encode(), re.MULTILINE)
_REFUSED_EVENTS = frozenset(["socket.connect", "socket.getaddrinfo", "webbrowser.open"])

failures: dict[str, str] = {}  # by module, why it is not imported
announce: Callable[[str], object] = len  # told of each import before it starts, and with "" once it has ended


class ImportFailedError(Exception):
    """The module is there, but cannot or must not be imported."""


def protect(judged_files: Collection[str]) -> None:
    """From here on, no library can run the code being judged, reach the network or open a browser."""

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _REFUSED_EVENTS:
            raise PermissionError("a library may not reach outside while it is being read")
        if event == "exec" and judged_files:
            file = getattr(arguments[0], "co_filename", "")
            if file.endswith(".py") and str(Path(file).resolve()) in judged_files:
                raise ImportError(f"{file} is being judged, and is never run")

    sys.addaudithook(audit)


def import_module(name: str) -> ModuleType | None:
    """None if there is no such module."""
    parent, _, last = name.rpartition(".")
    if last in _SCRIPTS or name in _PROGRAMS:
        failures.setdefault(name, "it is a program")
    if name not in failures and sys.modules.get(name) is not None:
        return sys.modules[name]
    if parent and import_module(parent) is None:
        return None
    if name not in failures:
        try:
            if _acts_when_imported(name):
                raise ImportError("it acts when it is imported")
            return watched(name, lambda: importlib.import_module(name))  # type: ignore[no-any-return]
        except BaseException as error:
            if isinstance(error, ModuleNotFoundError) and error.name == name:
                return None
            failures[name] = describe(error)
    raise ImportFailedError(f"{name} cannot be imported: {failures[name]}")


def import_all(imports: Iterable[str]) -> list[str]:
    """Import what a program does, since one library may add to another. Gives their packages, and projects' paths."""
    packages = []
    for name in imports:
        is_module = name.replace(".", "").isidentifier()
        packages.append(name.partition(".")[0] if is_module else name)
        with suppress(ImportFailedError):
            if is_module:
                import_module(name)
    return [*dict.fromkeys(packages)]


def watched(name: str, load: Callable[[], Any]) -> Any:
    """If `load` crashes or hangs, the other process knows whom to blame."""
    announce(name)
    try:
        return load()
    finally:
        announce("")


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"


def _acts_when_imported(name: str) -> bool:
    """Whether it starts a program at its top level, as a script with no `if __name__` does."""
    with suppress(ImportError, AttributeError, ValueError, OSError, SyntaxError):
        spec = importlib.util.find_spec(name)
        text = Path(spec.origin).read_bytes() if spec and spec.origin and spec.origin.endswith(".py") else b""
        statements = ast.parse(text).body if _MAY_ACT.search(text) else []
        # A package's own `run()` sets it up.
        actions = _ACTIONS if spec and spec.submodule_search_locations else f"run|{_ACTIONS}"
        values = (each.value for each in statements if isinstance(each, (ast.Expr, ast.Assign)))
        return any(isinstance(each, ast.Call) and re.fullmatch(actions, ast.unparse(each.func)) for each in values)
    return False

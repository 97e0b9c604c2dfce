"""Asking another interpreter about its libraries, as they are after a program's imports."""

import os
import shutil
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from apizoo.environment.connection import Connection
from apizoo.environment.worker.questions import LibraryError, Questions, Setup, Words
from apizoo.environment.worker.types import Type
from apizoo.errors import InputError
from apizoo.model import Installation

Given = ParamSpec("Given")
Answer = TypeVar("Answer")

_OF_EVERY_PACKAGE = (Questions.absence, Questions.keyword)  # any that the program imports may define a subclass


def find_python(given: str | Path) -> str:
    """The interpreter for a path, a virtual environment or a command. A link stays one: it is what makes a venv."""
    path = Path(given).expanduser()
    inside = [path / name for name in ("bin/python", "Scripts/python.exe", "python.exe")]
    found = next((each for each in [path, *inside] if each.is_file()), None) or shutil.which(str(given))
    if not str(given) or not found:
        raise InputError(f"'{given}' is neither a Python interpreter nor a virtual environment")
    return os.path.abspath(found)  # noqa: PTH100


class View:
    """The libraries after some imports. Programs whose imports bear on a question alike share its answer."""

    def __init__(self, connection: Connection, imports: Words, root: "View | None" = None) -> None:
        self.imports = imports
        self._connection, self._root = connection, root or self
        self._views: dict[Words, View] = root._views if root else {}
        self._shared: dict[Words, dict[object, Any]] = root._shared if root else {}
        self._next: dict[str, View] = {}
        self._by_package: dict[str | None, tuple[Words, dict[object, Any]]] = {}

    def after(self, module: str) -> "View":
        if module not in self._next:
            imports = tuple(sorted({*self.imports, module}))
            self._next[module] = self._views.setdefault(imports, View(self._connection, imports, self._root))
        return self._next[module]

    def ask(
        self, question: Callable[Concatenate[Questions, Given], Answer], /, *args: Given.args, **_: Given.kwargs
    ) -> Answer | None:
        """None where a library's objects defeat the question. Raises LibraryError."""
        package = None if question in _OF_EVERY_PACKAGE else args[0].package if type(args[0]) is Type else ""
        seen, answers = self._by_package.get(package) or self._narrowed(package)
        try:
            answer = answers[question, args]
        except KeyError:
            answer = answers[question, args] = self._connection.answer(question.__name__, args, self.imports, seen)
        if type(answer) is LibraryError:
            raise LibraryError(*answer.args)
        return answer  # type: ignore[no-any-return]

    def try_to_ask(
        self, question: Callable[Concatenate[Questions, Given], Answer], /, *args: Given.args, **more: Given.kwargs
    ) -> Answer | None:
        """None also where the library cannot be read."""
        try:
            return self.ask(question, *args, **more)
        except LibraryError:
            return None

    def _narrowed(self, package: str | None) -> tuple[Words, dict[object, Any]]:
        """The loaded modules that bear on a package, or on any, and the answers that have been given with those."""
        modules: set[str] = set()
        for each in self.imports:
            if effects := self._root.try_to_ask(Questions.effects, each):
                groups = effects.by_package.values() if package is None else [effects.by_package.get(package, ())]
                modules.update(effects.patchers, *groups)
        seen = tuple(sorted(modules))
        self._by_package[package] = seen, self._shared.setdefault(seen, {})
        return self._by_package[package]


class Interpreter:
    """It has a process of its own, which ends when it is closed or dropped, and starts again if it is asked more."""

    def __init__(self, installation: Installation) -> None:
        self._installation = installation
        self._connect()

    def _connect(self) -> None:
        self._connection = Connection(self._installation)
        self._finish = weakref.finalize(self, self._connection.close)
        self.view = View(self._connection, ())  # with nothing imported

    @property
    def setup(self) -> Setup:
        return self._connection.setup

    def is_installed(self, package: str) -> bool:
        return self._connection.is_installed(package)

    def refresh(self) -> bool:
        """Forget its answers if a library that they came from has changed, and say whether one has."""
        with suppress(LibraryError):
            if not self._connection.is_outdated():
                return False
        self._finish()
        self._connect()
        return True

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

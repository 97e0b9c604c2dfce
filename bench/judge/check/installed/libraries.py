"""The installed libraries' answers, as types."""

from functools import lru_cache
from typing import Any

from apizoo.environment.interpreter import LibraryError, interpreter_of
from apizoo.environment.worker.types import ANYTHING, Type, Types, read_types
from apizoo.model import Catalog
from bench.judge.nearest import NameIndex

BUILTINS = Type("object", "builtins")


class Libraries:
    def __init__(self, catalog: Catalog) -> None:
        assert catalog.installed
        self.package = catalog.installed.package
        self.aliases = catalog.aliases
        self._root = self.package.partition(".")[0]
        self._interpreter = interpreter_of(catalog.installed)
        self._types: dict[tuple[Any, ...], Types] = {}
        self._answers: dict[tuple[Any, ...], Any] = {}
        self.names_of = lru_cache(maxsize=512)(lambda owner: NameIndex(self.ask("names", owner) or ()))

    def ask(self, *question: Any) -> Any:
        """None where the library cannot tell."""
        if question not in self._answers:
            try:
                answer = self._interpreter.ask(*question)
            except LibraryError:
                answer = None
            self._answers[question] = None if answer is ... else answer
        return self._answers[question]

    def types(self, *question: Any) -> Types:
        if question not in self._types:
            answer = self.ask(*question)
            self._types[question] = ANYTHING if answer is None else read_types(answer)
        return self._types[question]

    def module(self, name: str) -> Types | str:
        """Or "absent", or "not_installed". Raises LibraryError."""
        if not self.may_import(name):
            return ANYTHING
        answer = self._interpreter.ask("module", name)
        return answer if isinstance(answer, str) else ANYTHING if answer is ... else read_types(answer)

    def member(self, owner: Type, name: str, imports: tuple[str, ...] = ()) -> Types:
        """Nothing, if it is not to be seen even after these imports. Raises LibraryError."""
        if (owner, name) not in self._types:
            answer = self._interpreter.ask("member", owner, name)
            self._types[owner, name] = ANYTHING if answer is ... else read_types(answer or [])
        if self._types[owner, name] or not imports:
            return self._types[owner, name]
        return read_types(self.ask("member_with", owner._replace(args=()), name, imports) or [])

    def is_of_a_subclass(self, owner: Type, name: str) -> bool:
        return owner.kind == "instance" and bool(
            self.ask("is_of_a_subclass", owner._replace(args=(), detail=None), name)
        )

    def may_import(self, module: str) -> bool:
        root = module.partition(".")[0]
        return root.isidentifier() and self._root in ("", root)

    def covers(self, value: Type) -> bool:
        """A package's catalog covers its own modules, and the classes of the library that it is part of."""
        if ":" in value.path:
            return (
                not self.package
                or value.package.lstrip("_") == self._root
                or (value.package, self._root) == ("botocore", "boto3")
            )
        return bool(value.path) and (not self.package or f"{value.path}.".startswith(f"{self.package}."))

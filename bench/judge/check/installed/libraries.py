"""The installed libraries as one program sees them."""

from collections.abc import Callable
from contextlib import suppress
from typing import Concatenate, ParamSpec

from apizoo.environment.interpreter import LibraryError, View
from apizoo.environment.worker.questions import Presence, Questions
from apizoo.environment.worker.types import ANYTHING, Type, Types
from apizoo.model import Catalog

Given = ParamSpec("Given")

BUILTINS = Type("object", "builtins")


class Libraries:
    def __init__(self, catalog: Catalog, view: View) -> None:
        assert catalog.installed
        self.package = catalog.installed.package
        self.aliases = catalog.aliases
        self.view = self._bare = view
        self._root = self.package.partition(".")[0]

    def types(
        self, question: Callable[Concatenate[Questions, Given], Types], /, *args: Given.args, **more: Given.kwargs
    ) -> Types:
        with suppress(LibraryError):
            if (answer := self.view.ask(question, *args, **more)) is not None:
                return answer
        return ANYTHING

    def presence(self, module: str) -> Presence | None:
        """None where that is not known. One that is found is imported from here on. Raises LibraryError."""
        presence = self._bare.ask(Questions.presence, module) if self.may_import(module) else None
        if presence == Presence.FOUND:
            self.view = self.view.after(module)
        return presence

    def member(self, owner: Type, name: str) -> Types:
        """Nothing, if it is not to be seen. Raises LibraryError."""
        found = self.view.ask(Questions.member, owner, name)
        if found and found[0].kind == "object" and ":" not in found[0].path:
            self.view = self.view.after(found[0].path)
        return ANYTHING if found is None else found

    def is_of_a_subclass(self, owner: Type, name: str) -> bool:
        bare = owner._replace(args=(), detail=None)
        return owner.kind == "instance" and bool(self.view.try_to_ask(Questions.is_of_a_subclass, bare, name))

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

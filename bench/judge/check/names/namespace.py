"""Asking what a module, a class or an object has, one name at a time."""

from collections.abc import Callable
from typing import Concatenate, ParamSpec, Protocol

from apizoo.environment.worker.questions import Questions
from apizoo.environment.worker.types import Type, Types
from apizoo.reading.expressions import Member

Given = ParamSpec("Given")

BUILTINS = Type("object", "builtins")


class Namespace(Protocol):
    """What one program can reach: the names that a catalog lists, or those of installed libraries.

    No types mean that the name is not there, and `ANYTHING` that nothing can be said. Looking a name up raises
    LibraryError where its library cannot be read.
    """

    aliases: dict[str, str]  # imports that an answer may leave unsaid

    def module(self, path: str) -> Types:
        """What importing this dotted name gives."""

    def member(self, owner: Type, name: str) -> Types: ...

    def client(self, link: Member) -> Types:
        """The owner of an attribute, where the way in which it is written says that, whatever it is bound to."""

    def derive(
        self, question: Callable[Concatenate[Questions, Given], Types], /, *args: Given.args, **more: Given.kwargs
    ) -> Types:
        """What a call, a subscript, a loop or another of Python's operations gives."""

    def covers(self, value: Type) -> bool:
        """Whether its names are the catalog's to judge."""

    def is_about(self, root: str) -> bool:
        """Whether the catalog is of this very module, so that a program may use it with no import."""

    def is_guess(self, root: str) -> bool:
        """Whether taking this unbound name for a module is too uncertain to prove an invention."""

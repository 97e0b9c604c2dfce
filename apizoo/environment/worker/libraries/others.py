"""Libraries of which only a fact or two needs declaring."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..objects import class_of, in_class, load, named_class
from ..types import ANYTHING, Arguments, Type, Types, instance, union
from .library import ABSENT, DATA, POSSIBLE, Library, callee_name

_OF_OTHER_SERVERS = ("_", "reasoning", "content_filter", "prompt_filter")


class Enums(Library):
    packages = ("enum",)

    def fallback(self, owner: Type, cls: type) -> str | None:
        return ABSENT


class Logging(Library):
    """A record has the fields that `extra` gave it."""

    packages = ("logging",)

    def fallback(self, owner: Type, cls: type) -> str | None:
        return DATA if cls.__name__ == "LogRecord" else None


class OpenAI(Library):
    """Replies keep whatever fields a server sends, but the vendor's own sends those that its SDK declares."""

    packages = ("openai", "anthropic")

    def condition(self, owner: Type, name: str) -> str | None:
        is_reply = owner.kind != "object" and ".types" in owner.name and hasattr(class_of(owner), "model_fields_set")
        return "base_url" if is_reply and not name.startswith(_OF_OTHER_SERVERS) else None

    def is_removed(self, value: Any) -> bool:
        return type(value).__name__ == "APIRemovedInV1Proxy"


class Pydantic(Library):
    """A model has its fields and nothing more, unless it keeps extra ones."""

    packages = ("pydantic",)

    def fallback(self, owner: Type, cls: type) -> str | None:
        if cls.__name__ not in ("BaseModel", "ModelMetaclass"):
            return None
        config = in_class(class_of(owner) or object, "model_config")
        return DATA if isinstance(config, dict) and config.get("extra") == "allow" else ABSENT


class SciKitLearn(Library):
    """`set_output` makes any transformer give tables, and what is sparse may stay so."""

    packages = ("sklearn",)

    def result(self, callee: Type, arguments: Arguments, general: Callable[[], Types]) -> Types:
        if callee.kind == "method" and callee.detail in ("transform", "fit_transform", "inverse_transform"):
            return union([general(), ANYTHING])
        return general()


class Stripe(Library):
    """An object's fields come from the server, and a service declares the services within it."""

    packages = ("stripe",)

    def fallback(self, owner: Type, cls: type) -> str | None:
        return ABSENT if cls.__name__.endswith(("Service", "Services")) else DATA if cls.__name__ == "StripeObject" else None


class SymPy(Library):
    """Constructors and operators simplify, so each may give any expression."""

    packages = ("sympy",)

    def result(self, callee: Type, arguments: Arguments, general: Callable[[], Types]) -> Types:
        basic, name = load("sympy:Basic"), callee_name(callee)
        cls = named_class(callee)
        if name == "symbols":
            names = arguments.get(0, "names") or ANYTHING
            if arguments.get(None, "cls") or arguments.get(None, "seq") or names[1:] or names[0].kind != "literal":
                return ANYTHING
            symbol = instance("sympy:Symbol")
            return symbol if str(names[0].detail).isidentifier() else instance("builtins:tuple", symbol)
        if cls and issubclass(cls, basic):
            if name in ("Function", "WildFunction"):
                return ANYTHING
            return union([instance(callee.path), () if name in ("Symbol", "Dummy") else instance("sympy:Basic")])
        if cls and issubclass(cls, load("sympy:MatrixBase")):
            return instance(callee.path)
        found = general()
        is_expression = any(issubclass(class_of(each) or object, basic) for each in found if each.kind != "object")
        return union([found, instance("sympy:Basic") if is_expression else ()])


class Torch(Library):
    """A module has what was assigned to it or registered, and so what its code or the program names."""

    packages = ("torch",)

    def fallback(self, owner: Type, cls: type) -> str | None:
        if cls.__name__ != "Module":
            return None
        is_container = owner.name.endswith(("Sequential", "Dict", "List"))
        return DATA if owner.kind == "exact" and not is_container else POSSIBLE

"""boto3: a client's methods are the operations of botocore's model of its service."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from ..importing import import_module
from ..mentions import texts
from ..objects import load
from ..types import ANYTHING, Arguments, Type, Types, exact, method
from .library import ABSENT, POSSIBLE, Library, Parameter, callee_name

_CLIENT = "botocore.client:BaseClient"
_INJECTED = re.compile(r"""class_attributes(?:\[|,\s*)['"](\w+)""")


@cache
def _session() -> Any:
    return load("botocore.session:Session")()


@cache
def _operations(service: str) -> dict[str, Any]:
    model, spell = _session().get_service_model(service), load("botocore:xform_name")
    return {spell(name): model.operation_model(name) for name in model.operation_names}


@cache
def _services() -> list[str]:
    return [*_session().get_available_services()]


@cache
def _injected() -> frozenset[str]:
    """The methods that boto3 and botocore add to some clients."""
    return frozenset(
        name for each in ("boto3", "botocore") for _, text in texts(each) for name in _INJECTED.findall(text)
    )


@cache
def _handlers() -> str:
    """Their text names the parameters that botocore itself fills in or renames."""
    return next(text for module, text in texts("botocore") if module == "botocore.handlers")


def _operation(callee: Type) -> Any:
    service = callee.receiver.detail if callee.kind == "method" and callee.path == _CLIENT else None
    return _operations(service).get(callee.detail) if service else None


def _makes_client(callee: Type) -> bool:
    return callee_name(callee) in ("client", "create_client") and callee.path != _CLIENT


class Aws(Library):
    packages = ("boto3", "botocore")
    subclassed_in = ("boto3", "botocore")

    def member(self, owner: Type, name: str) -> Types | None:
        if owner.path != _CLIENT or not owner.detail:
            return None
        if name in _operations(owner.detail):
            return (method(owner, name),)
        transfer = load("boto3.s3.inject") if owner.detail == "s3" and import_module("boto3") else None
        return (
            (method(owner, name),)
            if hasattr(transfer, name) and name in _injected()
            else ANYTHING
            if name in _injected()
            else None
        )

    def names(self, owner: Type) -> list[str]:
        return [*_operations(owner.detail), *_injected()] if owner.path == _CLIENT and owner.detail else []

    def fallback(self, owner: Type, cls: type) -> str | None:
        return ABSENT if owner.path == _CLIENT and owner.detail else None

    def result(self, callee: Type, arguments: Arguments, general: Callable[[], Types]) -> Types:
        if _makes_client(callee):
            named = arguments.get(0, "service_name") or ANYTHING
            is_known = all(each.kind == "literal" and each.detail in _services() for each in named)
            return tuple(Type("exact", _CLIENT, (), each.detail) for each in named) if is_known else ANYTHING
        return exact("builtins:dict") if _operation(callee) else general()

    def parameters(self, callee: Type) -> list[Parameter] | None:
        if not (operation := _operation(callee)):
            return None
        shape = operation.input_shape
        return [
            Parameter(name, "keyword_only", name in shape.required_members and not _is_filled_in(name, member))
            for name, member in (shape.members.items() if shape else ())
        ] + [Parameter("kwargs", "var_keyword")]

    def choices(self, callee: Type, parameter: str) -> list[str] | None:
        return _services() if _makes_client(callee) and parameter == "service_name" else None

    def keyword(self, callee: Type, name: str, returned: Callable[[], Types]) -> tuple[str, list[str]]:
        return ABSENT if _operation(callee) and f"'{name}'" not in _handlers() else POSSIBLE, []


def _is_filled_in(name: str, shape: Any) -> bool:
    return bool(shape.metadata.get("idempotencyToken")) or name == "accountId"

"""Django: a model's manager and its query sets. A form has only the attributes that its classes show."""

from __future__ import annotations

from collections.abc import Callable

from ..objects import named_class
from ..questions import Doubt
from ..types import ArgumentTypes, Type, Types, exact
from .library import Library

_QUERY_SET = exact("django.db.models:QuerySet")
_REFINE = frozenset(
    "all filter exclude order_by annotate values values_list distinct select_related prefetch_related only defer "
    "reverse none".split()
)
_FORM_METACLASSES = ("DeclarativeFieldsMetaclass", "MediaDefiningClass", "ModelFormMetaclass")


class Django(Library):
    packages = ("django",)

    def member(self, owner: Type, name: str) -> Types | None:
        is_model = name == "objects" and owner.name == "django.db.models.Model" and named_class(owner)
        return exact("django.db.models:Manager") if is_model else None

    def fallback(self, owner: Type, cls: type) -> Doubt | None:
        return Doubt.ABSENT if cls.__name__ in _FORM_METACLASSES else None

    def result(self, callee: Type, arguments: ArgumentTypes, general: Callable[[], Types]) -> Types:
        is_plain = callee.kind == "method" and callee.receiver in (*_QUERY_SET, *exact("django.db.models:Manager"))
        return _QUERY_SET if is_plain and callee.label in _REFINE else general()

"""Checking a request's values. Unlike a tool call, a request is code that its reader will fill in."""

import re
from collections.abc import Callable
from typing import Any

from jsonschema import ValidationError

from bench.judge.check.arguments import has_type
from bench.judge.check.schema.faults import SchemaChecker
from bench.judge.check.schema.instances import UnknownInstance
from bench.judge.check.schema.keywords import UncheckedError
from bench.judge.check.schema.limits import BUDGET, Budget, TooMuchWorkError
from bench.judge.check.schema.outline import Outline

_BRACKETED_PLACEHOLDER = re.compile(r"<[\w .:-]+>|\$?\{\{?[\w .-]+\}\}?")
_WORDED_PLACEHOLDER = re.compile(r"[A-Z]+(?:_[A-Z0-9]+)+|(?i:your|my)[-_ ].*|.*YOUR_.*|\w*(?:[-_]id|Id|ID)|.*\.\.\.")
_ON_TEXT = ("pattern", "minLength", "maxLength")


class RequestSchemaChecker(SchemaChecker):
    def declares(self, name: str) -> bool:
        """Whether any part of the object's schema has this field."""
        return self._ask(lambda outline: outline.declares(name))

    def takes_any_name(self) -> bool:
        return self._ask(lambda outline: not outline.is_closed)

    def _ask(self, question: Callable[[Outline], bool]) -> bool:
        """A schema that cannot be searched rules nothing out."""
        BUDGET.set(Budget())
        try:
            return question(self._outline("object"))
        except (TooMuchWorkError, RecursionError):
            return True

    def _revised(self, error: ValidationError, instance: Any) -> ValidationError | None:
        if error.validator in (*_ON_TEXT, "type", "enum") and isinstance(text := error.instance, str):
            is_worded = error.validator in _ON_TEXT and _WORDED_PLACEHOLDER.fullmatch(text)
            if is_worded or _BRACKETED_PLACEHOLDER.fullmatch(text):
                return None
        if error.validator == "required" and self._is_left_open(error, instance):
            return UncheckedError("which of its alternatives is meant is left to a variable", path=error.path)
        return None if self._is_overridden(error, instance) else super()._revised(error, instance)

    def _is_left_open(self, error: ValidationError, instance: Any) -> bool:
        """Whether the missing field is only an alternative's, in an object that is a sketch: all variables."""
        fields: Any = error.instance
        is_sketch = bool(fields) and all(isinstance(value, UnknownInstance) for value in fields.values())
        return is_sketch and not self._outline_at(instance, error.path).requires(str(error.validator_value))

    def _is_overridden(self, error: ValidationError, instance: Any) -> bool:
        """Specs use `allOf` to give an inherited field another type, though then no value could fit."""
        if error.validator != "type" or not error.path:
            return False
        *owner, name = error.path
        typed = [part["type"] for part in self._outline_at(instance, owner).sure_of(name) if "type" in part]
        return any(has_type(error.instance, types) and not _overlap(types, error.validator_value) for types in typed)


def _overlap(first: Any, second: Any) -> bool:
    def kinds(types: list[str]) -> set[str]:
        return {"number" if name == "integer" else name for name in types}

    return bool(kinds(first) & kinds(second))

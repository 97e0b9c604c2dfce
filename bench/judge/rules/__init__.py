"""The sets of rules that a run may be judged by."""

from importlib import import_module

from apizoo.errors import InputError
from bench.judge.rules.base import Rules

__all__ = ["Rules", "rules_named"]

# Each is imported on first use, from the module of its name.
_CLASSES = {"strict": "StrictRules", "gorilla": "GorillaRules", "bfcl": "BfclRules"}


def rules_named(name: str) -> type[Rules]:
    if name not in _CLASSES:
        raise InputError(f"unknown rules '{name}'; choose from {', '.join(_CLASSES)}")
    rules: type[Rules] = getattr(import_module(f"{__name__}.{name}"), _CLASSES[name])
    return rules

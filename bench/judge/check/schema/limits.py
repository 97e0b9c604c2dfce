"""How much work one check may do, so that no schema, pattern or value can hang the judge."""

from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache
from math import prod
from time import thread_time

import regex

_MOST_COPIES = 100_000
_NOT_ECMA = regex.compile(r"\(\?(?:#|[\w-]*x)")  # comments and free spacing, which would hide a repeat
_REPEAT = regex.compile(r"(\))?\{(\d{1,20})|(\))\+")


class TooMuchWorkError(Exception):
    """The check has used up its steps."""


@dataclass(slots=True)
class Budget:
    steps: int = 200_000
    pattern_seconds: float = 0.2


# jsonschema hands a keyword's function nothing of the caller's.
BUDGET: ContextVar[Budget] = ContextVar("budget")


def spend(steps: int = 1) -> None:
    budget = BUDGET.get()
    budget.steps -= steps
    if budget.steps < 0:
        raise TooMuchWorkError


def matches(pattern: str, text: str) -> bool | None:
    """None where the pattern does not compile, or takes too long."""
    budget, compiled = BUDGET.get(), _compiled(pattern)
    if compiled is None or budget.pattern_seconds <= 0:
        return None
    start = thread_time()
    try:
        return compiled.search(text, timeout=budget.pattern_seconds) is not None
    except (TimeoutError, MemoryError):
        return None
    finally:
        budget.pattern_seconds -= thread_time() - start


@lru_cache(maxsize=512)
def _compiled(pattern: str) -> "regex.Pattern[str] | None":
    if _NOT_ECMA.search(pattern):
        return None
    # Compiling has no time limit, and copies what is repeated: `((a{999}){999}){999}` would fill the memory.
    repeats = [(bool(group or plus), int(count or 1) + 1) for group, count, plus in _REPEAT.findall(pattern)]
    of_groups = prod(copies for is_group, copies in repeats if is_group)
    if of_groups * (1 + sum(copies for is_group, copies in repeats if not is_group)) > _MOST_COPIES:
        return None
    try:
        return regex.compile(pattern)
    except (regex.error, LookupError, OverflowError, RecursionError, ValueError):
        return None

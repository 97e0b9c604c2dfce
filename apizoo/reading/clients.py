"""Telling Python's HTTP clients by their names."""

from collections.abc import Iterable

from apizoo.reading.evaluation.statements import SESSIONS
from apizoo.reading.expressions import Call, Expression, Member
from apizoo.reading.uses import Import, Use

_LIBRARIES = ("requests", "httpx")
# A call to `fetch` or axios may be valid Python too.
_CLIENT_MODULES = frozenset([*_LIBRARIES, "aiohttp", "urllib", "urllib3", "http", "fetch", "axios"])


def is_on_client(callee: Expression) -> bool:
    """Whether it is a function of an HTTP library, or a method of one of its sessions."""
    owner = callee.owner if isinstance(callee, Member) else None
    return owner.name in SESSIONS if isinstance(owner, Call) else owner is not None and owner.path in _LIBRARIES


def uses_a_client(uses: Iterable[Use]) -> bool:
    targets = (use.target if isinstance(use, Import) else use for use in uses)
    return any(isinstance(each, Expression) and each.root.path in _CLIENT_MODULES for each in targets)

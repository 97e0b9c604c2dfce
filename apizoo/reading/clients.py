"""The requests that Python's HTTP clients make."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from apizoo.reading.expressions import Call, Expression, Member
from apizoo.reading.python.scope import Lookup
from apizoo.reading.python.walker import SESSIONS, Walked
from apizoo.reading.uses import Command, HttpRequest, Import, Use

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


def with_requests(uses: Sequence[Use], walked: Sequence[Walked], elsewhere: Lookup) -> Sequence[Use]:
    """`uses`, with each call to a client as the request that it makes, and the requests that helpers make."""
    direct: dict[object, Use] = {}
    further = []
    for call, request, is_direct in _traced(walked, elsewhere):
        if is_direct and call not in direct:
            direct[call] = replace(request, source=call)
        else:  # the call stays a use of its own, for the catalogs that know Python
            words = [request.method or "?", request.url]
            further.append(replace(request, source=Command(words, call.span, call.tentative)))
    return [*(direct.get(use, use) for use in uses), *further]


def _traced(walked: Sequence[Walked], elsewhere: Lookup) -> Iterable[tuple[Call, HttpRequest, bool]]:
    from apizoo.reading.tracing.objects import Unknown
    from apizoo.reading.tracing.python.statements import Lowering
    from apizoo.reading.tracing.tracer import trace

    def unbound(name: str) -> object:
        binding = elsewhere(name)
        value = binding.value if binding else Unknown(name, name)
        return Unknown(name, value.path) if isinstance(value, Expression) else value

    blocks = [
        Lowering(each.calls.get, skips_prose=each.skips_prose).lower(statement)
        for each in walked
        for statement in each.body
    ]
    placed = trace(blocks, sum(each.characters for each in walked), unbound)
    return [(call, request, is_direct) for call, request, is_direct in placed if isinstance(call, Call)]

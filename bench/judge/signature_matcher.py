"""Matching calls against APIs that have parameters: a package, an SDK, a list of tools or an HTTP service."""

from collections.abc import Sequence
from functools import cache

from apizoo.calls.binding import bind, with_defaults
from apizoo.calls.call import Call, Opaque, show_call
from apizoo.calls.commands import find_http_commands
from apizoo.calls.dialect import Dialect
from apizoo.calls.http import SESSIONS, is_client_call
from apizoo.calls.reading import read_calls
from apizoo.model import Catalog, Task
from bench.judge.arguments import argument_fault
from bench.judge.http_uses import HttpUses
from bench.judge.namespace import Invention, Namespace
from bench.judge.serving import Use, serve
from bench.judge.verdict import Finding


class SignatureMatcher:
    def __init__(self, catalog: Catalog) -> None:
        self._namespace = Namespace(catalog)
        self._accepted = cache(self._read_accepted)
        self._http = HttpUses(catalog)
        self.dialect = Dialect(
            self._knows,
            _spelled_names(catalog),
            find_http_commands if self._http else None,
            catalog.receivers,
            _attribute_owners(catalog),
            SESSIONS,
        )

    def decide(self, calls: Sequence[Call], task: Task | None) -> Finding | None:
        uses, unclear = [], None
        for call in calls:
            found = self._match(call)
            fault = found.fault if isinstance(found, Use) else found
            if fault and fault.invented is not None:
                return fault
            if isinstance(found, Use):
                uses.append(found)
            else:
                unclear = unclear or found
        if not uses:
            return unclear
        accepted = [self._accepted(source) for source in task.accept] if task else None
        return serve(uses, accepted, task.free if task else (), self._namespace.is_constant)

    def nearest(self, call: Call) -> tuple[str, ...]:
        return self._namespace.nearest(Invention(call.callee))

    def reference(self, task: Task) -> str | None:
        ids = [use.api.id for use in self._accepted(task.accept[0])]
        return task.api if task.api in ids else next(iter(ids), None)

    def rewrites(self, call: Call) -> list[tuple[str, str]]:
        use = self._match(call)
        if not isinstance(use, Use):
            return []
        api = use.api
        given = use.bound.given | {name: call.keywords.get(name, Opaque()) for name in use.bound.unknown}
        return [
            ("name and sort arguments", show_call(api.id, (), dict(sorted(given.items())))),
            ("fill in defaults", show_call(api.id, (), with_defaults(given, api.parameters))),
        ]

    def _match(self, call: Call) -> Use | Finding | None:
        if self._http and (request := self._http.match(call)):
            return request
        found = self._namespace.resolve(call)
        if isinstance(found, Invention):
            suggestions = self._namespace.nearest(found)
            return Finding("unknown_function", f"{found.name} does not exist", call, None, found.name, suggestions)
        if found is None:
            return None
        bound = bind(call, found.parameters)
        return Use(call, found, bound, argument_fault(call, found, bound))

    def _knows(self, callee: str) -> bool:
        return self._namespace.knows(callee) or bool(self._http and is_client_call(callee))

    def _read_accepted(self, source: str) -> list[Use]:
        matches = map(self._match, read_calls(source, self.dialect).calls)
        # In a chain the last link is what is asked for; the links before it only set it up.
        return sorted((use for use in matches if isinstance(use, Use)), key=lambda use: -use.api.id.count("()"))


def _spelled_names(catalog: Catalog) -> set[str]:
    """The names that an answer may write in code: callees, the methods of chains, and parameters."""
    apis = [api for api in catalog.apis if not api.method]
    names = {api.id.rpartition("().")[2] for api in apis}
    return names.union(parameter.name for api in apis for parameter in api.parameters)


def _attribute_owners(catalog: Catalog) -> set[str]:
    owners = {api.id.rpartition(".")[0] for api in catalog.apis if api.is_attribute}
    return owners | {owner.replace(module, alias, 1) for owner in owners for alias, module in catalog.aliases.items()}

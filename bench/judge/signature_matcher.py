"""Matching calls against signatures: a package, an SDK or a list of tools."""

from collections.abc import Sequence
from functools import cache

from apizoo.calls.binding import bind, with_defaults
from apizoo.calls.call import Call, show_call
from apizoo.calls.dialect import Dialect
from apizoo.calls.reading import read_calls
from apizoo.model import Api, Catalog, Task
from bench.judge.arguments import argument_fault
from bench.judge.namespace import Invention, Namespace
from bench.judge.serving import Use, serve
from bench.judge.verdict import Finding


class SignatureMatcher:
    def __init__(self, catalog: Catalog) -> None:
        self._namespace = Namespace(catalog)
        self._accepted = cache(self._read_accepted)
        names = {*catalog.by_id, *(parameter.name for api in catalog.apis for parameter in api.parameters)}
        self.dialect = Dialect(self._namespace.knows, names)

    def decide(self, calls: Sequence[Call], task: Task | None) -> Finding | None:
        uses = []
        for call in calls:
            found = self._namespace.resolve(call)
            if isinstance(found, Invention):
                suggestions = self._namespace.nearest(found)
                return Finding("unknown_function", f"{found.name} does not exist", call, None, found.name, suggestions)
            if found:
                uses.append(use := _use(call, found))
                if use.fault and use.fault.invented is not None:
                    return use.fault
        if not uses:
            return None
        accepted = [self._accepted(source) for source in task.accept] if task else None
        return serve(uses, accepted, task.free if task else (), self._namespace.is_constant)

    def nearest(self, call: Call) -> tuple[str, ...]:
        return self._namespace.nearest(Invention(call.callee))

    def reference(self, task: Task) -> str | None:
        ids = [use.api.id for use in self._accepted(task.accept[0])]
        return task.api if task.api in ids else next(iter(ids), None)

    def rewrites(self, call: Call) -> list[tuple[str, str]]:
        api = self._namespace.resolve(call)
        if not isinstance(api, Api):
            return []
        bound = bind(call, api.parameters)
        given = bound.given | {name: call.keywords[name] for name in bound.unknown}
        return [
            ("name and sort arguments", show_call(api.id, (), dict(sorted(given.items())))),
            ("fill in defaults", show_call(api.id, (), with_defaults(given, api.parameters))),
        ]

    def _read_accepted(self, source: str) -> list[Use]:
        calls = read_calls(source, self.dialect).calls
        resolved = ((call, self._namespace.resolve(call)) for call in calls)
        uses = [_use(call, api) for call, api in resolved if isinstance(api, Api)]
        # In a chain the last link is what is asked for; the links before it only set it up.
        return sorted(uses, key=lambda use: -use.api.id.count("()"))


def _use(call: Call, api: Api) -> Use:
    bound = bind(call, api.parameters)
    return Use(call, api, bound, argument_fault(call, api, bound))

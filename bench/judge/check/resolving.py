"""Following an expression through a namespace, link by link."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from apizoo.model import Catalog
from apizoo.namespace import UNKNOWN, Absent, Namespace, Symbol, Unknown
from apizoo.reading.expressions import Call, Either, Expression, Member, Name, dotted, links


class Missing(NamedTuple):
    absent: Absent
    link: Member  # where the chain breaks


Resolved = Symbol | Missing | Unknown


class Resolver:
    def __init__(self, namespace: Namespace, catalog: Catalog) -> None:
        self._namespace = namespace
        self._aliases = catalog.aliases
        self._receivers = frozenset(catalog.receivers)

    def resolve(self, expression: Expression) -> Resolved:
        """Where its first name can mean several things, the most favourable result."""
        results = (self._follow(start, rest) for start, rest in self._starts(links(expression)))
        return min(results, key=_rank, default=UNKNOWN)

    def _starts(self, chain: list[Expression]) -> Iterator[tuple[Resolved, Sequence[Expression]]]:
        if self._receivers and (on_client := self._on_client(chain)):
            yield on_client
            return
        first, *rest = chain
        if isinstance(first, Either):
            found = (self.resolve(option) for option in first.options)
            yield from ((symbol, rest) for symbol in found if isinstance(symbol, Symbol))
        elif isinstance(first, Name) and first.origin in ("import", "unbound"):
            meanings = [self._namespace.root(first.path), *map(self.resolve, self._unsaid_imports(first))]
            yield from ((symbol, rest) for symbol in meanings if isinstance(symbol, Symbol))

    def _unsaid_imports(self, name: Name) -> list[Expression]:
        paths = [f"{module}.{name.path}" for module in name.star_modules]
        paths += [self._aliases[name.path]] if name.origin == "unbound" and name.path in self._aliases else []
        return [dotted(path, "import") for path in paths]

    def _on_client(self, chain: list[Expression]) -> tuple[Resolved, Sequence[Expression]] | None:
        """Where rows say `service.files` or `Client.geocode`, that is so whatever `service` is bound to."""
        for index, link in reversed([*enumerate(chain)]):
            if not isinstance(link, Member):
                continue
            owner = link.owner
            if link.variable in self._receivers and (owner.chained or owner.root.origin != "import"):
                return self._namespace.root(link.variable), chain[index:]
            if isinstance(owner, Call) and not owner.callee.chained:
                made = owner.name.rpartition(".")[2]
                if made in self._receivers and made[0].isupper():
                    return self._namespace.root(made), chain[index:]
        return None

    def _follow(self, reached: Resolved, chain: Sequence[Expression]) -> Resolved:
        for link in chain:
            if not isinstance(reached, Symbol):
                # What an invented function returns is unknown: the fault is that call's alone.
                return UNKNOWN if any(isinstance(each, Call) for each in chain[chain.index(link) :]) else reached
            if not isinstance(link, Member):
                reached = self._namespace.result(reached)
            elif link.assigned:
                return UNKNOWN
            else:
                member = self._namespace.member(reached, link.name)
                reached = Missing(member, link) if isinstance(member, Absent) else member
        return reached


def _rank(resolved: Resolved) -> int:
    if isinstance(resolved, Symbol):
        return 0 if resolved.function else 1
    return 2 if isinstance(resolved, Unknown) else 3

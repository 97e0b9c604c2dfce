"""The models of a hub."""

from collections.abc import Iterator, Sequence

from apizoo.model import Api, Task
from bench.kinds.base import ApiKind


class HubKind(ApiKind):
    takes_values = False  # any model of the domain serves
    is_valid_alone = False  # a row's call is right by being repeated

    def searched_name(self) -> str:
        return "" if self.api.resource else self.api.id

    def names(self) -> list[str]:
        name = self.api.resource[-1] if self.api.resource else self.api.id.partition(" (")[0]
        return [name, name.rpartition("/")[2]]

    def task(self, task_id: str, question: str, origin: str) -> Task:
        """One that accepts any model of its domain."""
        domain = next(iter(self.api.domains), "")
        return Task(task_id, question, (self.api.call,), api=self.api.id, domain=domain, origin=origin)

    def changes(self, old: Api, of_parameters: Sequence[str]) -> Iterator[str]:
        if {*old.domains} != {*self.api.domains}:
            yield f"domain: {', '.join(old.domains)} -> {', '.join(self.api.domains)}"
        yield from of_parameters

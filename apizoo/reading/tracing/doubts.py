"""Which followed values a test that could not be decided may keep from a call."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from apizoo.reading.evaluation.objects import ABSENT, Choice, Json, Object, Record, is_a, options
from apizoo.reading.expressions import Value

_MOST_VALUES = 500


@dataclass(slots=True)
class Subjects:
    """What tests have read."""

    names: set[str] = field(default_factory=set)
    values: set[Value] = field(default_factory=set)  # text and numbers

    def add(self, other: "Subjects") -> None:
        self.names |= other.names
        self.values |= other.values


class Doubts:
    def __init__(self) -> None:
        self.throughout = Subjects()  # what the program itself has refused, or handed to code that may change it
        self.around: list[Subjects] = [self.throughout]  # and of the tests that decide whether this statement runs
        self.finished = Subjects()  # of those whose branches have met again
        self.depends_on_version = False  # a branch on what a library has was among them
        self._reading: Subjects | None = None

    @contextmanager
    def testing(self) -> Iterator[Subjects]:
        outer, self._reading = self._reading, Subjects()
        yield self._reading
        if outer:
            outer.add(self._reading)
        self._reading = outer

    def note_read(self, name: str, value: Object, owner: str = "") -> None:
        if self._reading and not is_a(value, "instance", "class"):
            self._reading.names.discard(owner)
            self._reading.names.add(name)
            self._reading.values.update(each for each in options(value) if type(each) in (str, int, float))

    def note_handed(self, values: Value) -> None:
        self.throughout.values.update(word for word in _words(values) if isinstance(word, str))

    def ruled_out(self, values: Value, placeholders: Collection[str] = ()) -> frozenset[str]:
        """Those of the keys and values that a test may keep from here, as `if mode in library.MODES` may."""
        tested = {value for each in self.around for value in each.values}.union(placeholders)
        return frozenset(str(word) for word in _words(values) if word in tested) if tested else frozenset()

    def may_be_impossible(self, variant: Value) -> bool:
        """Whether the test that chose one of its values may have chosen against that value, or against coming here."""
        if self.depends_on_version or any(each.names & self.finished.names for each in self.around):
            return True
        return bool(self.ruled_out(variant)) or not self.finished.values.isdisjoint(_words(variant))

    def impossible_keys(self, objects: list[Object]) -> frozenset[str]:
        """Of those that only some branches add."""
        keys, pending = set(), [*objects]
        for _ in range(_MOST_VALUES):
            if not pending:
                break
            value = pending.pop()
            if isinstance(value, Record):
                keys |= {str(key) for key, item in value.entries.items() if ABSENT in options(item)}
                pending += value.entries.values()
            elif isinstance(value, Choice | Json):
                pending += value.options if isinstance(value, Choice) else [value.value]
        return frozenset(filter(self.may_be_impossible, keys))


def _words(values: Value) -> Iterator[Value]:
    """The keys and the simple values, at every depth."""
    pending = [values]
    for _ in range(_MOST_VALUES):
        if not pending:
            return
        value = pending.pop()
        if isinstance(value, dict | list):
            pending += [*value, *value.values()] if isinstance(value, dict) else value
        elif type(value) in (str, int, float):
            yield value

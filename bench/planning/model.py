"""A STRIPS problem with types. Names are in lower case, as PDDL ignores case."""

from dataclasses import dataclass

Atom = tuple[str, ...]  # a predicate and its arguments


@dataclass(frozen=True)
class SignedAtom:
    atom: Atom
    holds: bool = True

    def bound(self, values: dict[str, str]) -> "SignedAtom":
        return SignedAtom(tuple(values.get(term, term) for term in self.atom), self.holds)

    def __str__(self) -> str:
        text = f"({' '.join(self.atom)})"
        return text if self.holds else f"(not {text})"


@dataclass(frozen=True)
class Action:
    name: str
    parameters: dict[str, tuple[str, ...]]  # each with the types that it takes
    preconditions: tuple[SignedAtom, ...]
    effects: tuple[SignedAtom, ...]


@dataclass(frozen=True)
class Problem:
    actions: dict[str, Action]
    predicates: dict[str, int]  # with their arity
    objects: dict[str, frozenset[str]]  # each with its type and that type's ancestors
    initial: frozenset[Atom]
    goals: tuple[SignedAtom, ...]
    infers_parameters: bool  # a written step may leave out what the state settles
    description: str  # what a model is told

"""Whether a premise supports a claim: the interface of the classifiers."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

Pair = tuple[str, str]  # a premise and a claim


class Entailment(NamedTuple):
    """Probabilities. A model with two labels knows no contradiction, and gives 0."""

    support: float
    contradiction: float


class Classifier(Protocol):
    @property
    def name(self) -> str: ...

    def classify(self, pairs: Sequence[Pair]) -> Iterator[tuple[Pair, Entailment]]:
        """One result for each pair, as each completes, in any order."""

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


class LazyClassifier:
    """Loads on the first pair, so that a finished job loads nothing."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._classifier: Classifier | None = None

    def classify(self, pairs: Sequence[Pair]) -> Iterator[tuple[Pair, Entailment]]:
        if pairs:
            from bench.models.nli_engine import TransformersClassifier

            self._classifier = self._classifier or TransformersClassifier(self.name)
            yield from self._classifier.classify(pairs)

"""A classifier that imports and loads its model only when it is needed."""

from collections.abc import Iterator, Sequence

from bench.models.entailment import Classifier, Entailment, Pair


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

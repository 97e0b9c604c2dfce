"""A small fitted model over entailment, similarity, and the words, names and numbers that the source lacks."""

from collections.abc import Sequence

from bench.detectors.evidence import EvidenceFinder
from bench.detectors.protocol import Case, Detection, ScoredChunk
from bench.detectors.signals import measure
from bench.detectors.weights import Weights
from bench.models.entailment import Classifier


class Combined:
    def __init__(self, finder: EvidenceFinder, classifiers: Sequence[Classifier], weights: Weights) -> None:
        self._finder = finder
        self._classifiers = classifiers
        self._weights = weights

    def detect(self, cases: Sequence[Case]) -> list[Detection]:
        return [
            Detection(
                [
                    ScoredChunk(
                        evidence.claim.chunk,
                        self._weights.score(signals),
                        {
                            "evidence": evidence.closest,
                            "unsupported": [*evidence.novelty.names, *evidence.novelty.numbers],
                        },
                    )
                    for evidence, signals in claims
                ]
            )
            for claims in measure(cases, self._finder, self._classifiers)
        ]

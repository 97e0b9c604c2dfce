"""A classifier decides whether the source entails each sentence."""

from collections.abc import Sequence

from bench.detectors.evidence import EvidenceFinder
from bench.detectors.protocol import Case, Detection, ScoredChunk
from bench.models.entailment import Classifier


class Nli:
    def __init__(self, finder: EvidenceFinder, classifier: Classifier) -> None:
        self._finder = finder
        self._classifier = classifier

    def detect(self, cases: Sequence[Case]) -> list[Detection]:
        found = [self._finder.find(case) for case in cases]
        results = dict(self._classifier.classify([*dict.fromkeys(each.pair for claims in found for each in claims)]))
        return [
            Detection(
                [
                    ScoredChunk(
                        each.claim.chunk,
                        1 - results[each.pair].support,
                        {"evidence": each.closest, "contradiction": results[each.pair].contradiction},
                    )
                    for each in claims
                ]
            )
            for claims in found
        ]

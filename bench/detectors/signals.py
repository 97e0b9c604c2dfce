"""What `combined` knows of each sentence."""

import math
from collections.abc import Callable, Sequence

from bench.detectors.evidence import Evidence, EvidenceFinder
from bench.detectors.protocol import Case
from bench.models.entailment import Classifier, Entailment

Measured = tuple[Evidence, dict[str, float]]

_SUREST = 1e-4  # a classifier's last digits mean nothing
_OF_WORDING: dict[str, Callable[[Evidence], float]] = {
    "new_word_share": lambda evidence: evidence.novelty.new_share,
    "new_word_count": lambda evidence: math.log1p(evidence.novelty.new_words),
    "new_pair_share": lambda evidence: evidence.novelty.new_pairs,
    "new_names": lambda evidence: min(2, len(evidence.novelty.names)),
    "new_number": lambda evidence: min(1, len(evidence.novelty.numbers)),
    "similarity": lambda evidence: evidence.similarity,
}


def signal_names(classifiers: int) -> list[str]:
    return [*_OF_WORDING, *(f"{kind}_{number}" for number in range(1, classifiers + 1) for kind in Entailment._fields)]


def measure(cases: Sequence[Case], finder: EvidenceFinder, classifiers: Sequence[Classifier]) -> list[list[Measured]]:
    found = [finder.find(case) for case in cases]
    pairs = [*dict.fromkeys(each.pair for claims in found for each in claims)]
    results = [dict(classifier.classify(pairs)) for classifier in classifiers]
    names = signal_names(len(classifiers))

    def signals(evidence: Evidence) -> dict[str, float]:
        wording = (signal(evidence) for signal in _OF_WORDING.values())
        entailment = (_log_odds(probability) for result in results for probability in result[evidence.pair])
        return dict(zip(names, (*wording, *entailment), strict=True))

    return [[(evidence, signals(evidence)) for evidence in claims] for claims in found]


def _log_odds(probability: float) -> float:
    return math.log(max(probability, _SUREST) / max(1 - probability, _SUREST))

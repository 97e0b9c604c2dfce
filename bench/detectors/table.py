"""Detectors by name. None loads a model before it needs one."""

from collections.abc import Callable
from dataclasses import dataclass

from bench.detectors.combined import Combined
from bench.detectors.evidence import EvidenceFinder
from bench.detectors.grounding import Grounding
from bench.detectors.nli import Nli
from bench.detectors.protocol import Detector
from bench.detectors.qa import QuestionAnswering
from bench.detectors.self_check import SelfCheck
from bench.detectors.settings import DEFAULT_NLI_MODEL, DetectorSettings
from bench.detectors.weights import load_weights
from bench.models import Model
from bench.models.embedders import make_embedder
from bench.models.entailment import Classifier
from bench.models.lazy_classifier import LazyClassifier


@dataclass(frozen=True)
class Toolkit:
    settings: DetectorSettings
    model: Model
    open_classifier: Callable[[str], Classifier] = LazyClassifier

    def finder(self) -> EvidenceFinder:
        return EvidenceFinder(make_embedder(self.settings.embedder, self.settings.embedder_url))

    def classifier(self) -> Classifier:
        return self.open_classifier(self.settings.nli_model or DEFAULT_NLI_MODEL)


def _combined(kit: Toolkit) -> Detector:
    weights = load_weights(kit.settings.weights, kit.settings.embedder)
    return Combined(kit.finder(), [*map(kit.open_classifier, weights.classifiers)], weights)


_BUILDERS: dict[str, Callable[[Toolkit], Detector]] = {
    "self-check": lambda kit: SelfCheck(kit.model, kit.settings.allow_creative),
    "grounding": lambda kit: Grounding(kit.finder(), kit.classifier(), kit.model if kit.settings.perplexity else None),
    "nli": lambda kit: Nli(kit.finder(), kit.classifier()),
    "qa": lambda kit: QuestionAnswering(kit.finder(), kit.model),
    "combined": _combined,
}


def build_detector(kit: Toolkit) -> Detector:
    return _BUILDERS[kit.settings.name](kit)

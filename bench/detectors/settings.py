"""Which detector to use, and how."""

from dataclasses import dataclass
from pathlib import Path

from apizoo import InputError
from bench.models.embedders import DEFAULT_EMBEDDER

DETECTORS = ("self-check", "grounding", "nli", "qa", "combined")
DEFAULT_NLI_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
COMBINED_MODELS = (DEFAULT_NLI_MODEL, "google/flan-t5-base")
DEFAULT_THRESHOLD = 0.5
# Those with the best balanced accuracy on half of RAGTruth, with the default models. `fit` shifts `combined` to 0.5.
_FITTED_THRESHOLDS = {"nli": 0.9194, "grounding": 0.4467, "qa": 0.5816, "self-check": 0.4681}


def check_threshold(threshold: float) -> None:
    if not 0 <= threshold <= 1:
        raise InputError(f"--threshold must be from 0 to 1, not {threshold}")


def batch_size(backend: str) -> int:
    """How many answers to check together: enough to fill an engine, or few enough to show progress on a CPU."""
    return 16 if backend == "transformers" else 512


@dataclass(frozen=True)
class DetectorSettings:
    name: str = "combined"
    threshold: float | None = None  # a score above it is flagged; by default, the detector's own
    nli_model: str | None = None  # of nli and grounding
    weights: str | Path | None = None  # of combined
    allow_creative: bool = False  # self-check
    perplexity: bool = True  # grounding
    embedder: str = DEFAULT_EMBEDDER
    embedder_url: str | None = None

    def __post_init__(self) -> None:
        if self.name not in DETECTORS:
            raise InputError(f"unknown detector '{self.name}'; choose from {', '.join(DETECTORS)}")
        check_threshold(self.flags_above)
        if self.nli_model and self.name not in ("nli", "grounding"):
            raise InputError("--nli-model is for nli and grounding; `fit` makes a combined detector over other models")
        if self.weights and self.name != "combined":
            raise InputError("--weights is for the combined detector")
        if self.allow_creative and self.name != "self-check":
            raise InputError("--allow-creative is for the self-check detector")

    @property
    def flags_above(self) -> float:
        if self.threshold is not None:
            return self.threshold
        if self.name == "nli" and self.nli_model not in (None, DEFAULT_NLI_MODEL):
            return DEFAULT_THRESHOLD
        return _FITTED_THRESHOLDS.get(self.name, DEFAULT_THRESHOLD)

    @property
    def needs_reference(self) -> bool:
        return self.name != "self-check"

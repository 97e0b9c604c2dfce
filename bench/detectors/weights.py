"""The fitted part of `combined`, and its file."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from apizoo import InputError
from apizoo.io.files import parse_json, read_text, write_text
from bench.detectors.signals import signal_names

FORMAT_VERSION = 1
SHIPPED = Path(__file__).with_name("weights.json")


@dataclass(frozen=True)
class Weights:
    """A logistic model over a sentence's signals, shifted so that 0.5 is the threshold that suited its answers."""

    classifiers: tuple[str, ...]
    embedder: str
    coefficients: dict[str, float]
    intercept: float
    answers: int  # how many it was fitted on
    command: str | None = None

    def logit(self, signals: Mapping[str, float]) -> float:
        return self.intercept + sum(weight * signals[name] for name, weight in self.coefficients.items())

    def score(self, signals: Mapping[str, float]) -> float:
        return (1 + math.tanh(self.logit(signals) / 2)) / 2

    def save(self, path: Path) -> None:
        write_text(path, json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}, indent=2) + "\n")


def load_weights(path: str | Path | None, embedder: str) -> Weights:
    from pydantic import TypeAdapter, ValidationError

    file = Path(path or SHIPPED)
    content = parse_json(read_text(file), file)
    if not isinstance(content, dict) or content.get("format_version") != FORMAT_VERSION:
        raise InputError(f"not a file that `fit` wrote, in format version {FORMAT_VERSION}", file)
    try:
        weights = TypeAdapter(Weights).validate_python(content)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}", file) from None
    if unknown := weights.coefficients.keys() - signal_names(len(weights.classifiers)):
        raise InputError(f"there is no signal '{min(unknown)}'", file)
    if not all(map(math.isfinite, [weights.intercept, *weights.coefficients.values()])):
        raise InputError("every weight must be a finite number", file)
    if weights.embedder != embedder:
        raise InputError(f"the weights were fitted with the embedder '{weights.embedder}'; use it, or `fit` others")
    return weights

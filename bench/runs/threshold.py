"""The threshold of `abstain` that best suits another run's answers."""

from contextlib import closing
from pathlib import Path

from apizoo import InputError
from bench.detectors.jobs.run_cases import judged_cases
from bench.detectors.self_check import SelfCheck
from bench.detectors.settings import batch_size
from bench.errors import ModelError
from bench.models import ModelSpec
from bench.models.backends import LazyModel
from bench.models.origin import Origin
from bench.progress import Progress, in_batches
from bench.stats.discrimination import best_threshold
from bench.store.folder import find_runs
from bench.store.journal import JournalledModel

_JOURNAL = "self_check.jsonl"


def fit_threshold(path: str | Path, spec: ModelSpec, origin: Origin, out: Path, progress: Progress) -> float:
    """The model checks that run's answers. Its replies are kept in `out`, so that resuming finds the same threshold."""
    runs = find_runs([path])
    judged = [(case, label) for run in runs for _, case, label in judged_cases(run)]
    if len({label for _, label in judged}) < 2:
        raise InputError("no threshold can be fitted on it: it needs both hallucinated answers and others", path)
    out.mkdir(parents=True, exist_ok=True)
    scores: list[float] = []
    with (
        closing(LazyModel(spec)) as model,
        closing(JournalledModel(model, spec, out / _JOURNAL, [run.journal for run in runs], origin=origin)) as journal,
    ):
        checker, size = SelfCheck(journal), batch_size(spec.backend)
        for batch in in_batches(judged, size, "fitting the threshold", progress):
            for detection in checker.detect([case for case, _ in batch]):
                if detection.error:
                    raise ModelError(f"the threshold could not be fitted: {detection.error}")
                scores.append(detection.score)
    threshold = best_threshold(scores, [label for _, label in judged])
    assert threshold is not None
    return threshold

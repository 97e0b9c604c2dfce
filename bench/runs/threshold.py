"""A stored run's answers as labelled cases, and the threshold of `abstain` that suits them best."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from apizoo import InputError
from bench.detectors.claims import api_case
from bench.detectors.protocol import Case
from bench.detectors.self_check import SelfCheck
from bench.detectors.settings import batch_size
from bench.errors import ModelError
from bench.leaderboard.discrimination import best_threshold
from bench.models import ModelSpec
from bench.models.backends import LazyModel
from bench.runs.cell import Progress
from bench.runs.folder import RunFolder, Sample, find_runs
from bench.runs.journal import JournalledModel, model_identity

_JOURNAL = "self_check.jsonl"


def judged_cases(folder: RunFolder) -> Iterator[tuple[Sample, Case, bool]]:
    """Each answer that has a verdict, and whether it is hallucinated. For `abstain`, the answer before any check."""
    folder.manifest()
    for sample in folder.samples():
        if sample["verdict"] is not None:
            first = (sample.get("rounds") or [{}])[0]
            answer = first if "doubt" in first else sample
            prompt = sample.get("prompt") or [{"role": "user", "content": sample.get("question") or ""}]
            case = api_case(prompt, answer["response"], answer.get("tool_calls") or ())
            yield sample, case, answer["verdict"] == "hallucinated"


def fit_threshold(path: str | Path, spec: ModelSpec, out: Path, progress: Progress) -> float:
    """The model checks that run's answers. Its replies are kept in `out`, so that going on finds the same threshold."""
    runs = find_runs([path])
    judged = [(case, label) for run in runs for _, case, label in judged_cases(run)]
    if len({label for _, label in judged}) < 2:
        raise InputError("no threshold can be fitted on it: it needs both hallucinated answers and others", path)
    out.mkdir(parents=True, exist_ok=True)
    scores: list[float] = []
    with (
        closing(LazyModel(spec)) as model,
        closing(JournalledModel(model, model_identity(spec), out / _JOURNAL, [run.journal for run in runs])) as journal,
    ):
        checker, size = SelfCheck(journal), batch_size(spec.backend)
        progress("fitting the threshold", 0, len(judged))
        for start in range(0, len(judged), size):
            for detection in checker.detect([case for case, _ in judged[start : start + size]]):
                if detection.error:
                    raise ModelError(f"the threshold could not be fitted: {detection.error}")
                scores.append(detection.score)
            progress("fitting the threshold", len(scores), len(judged))
    threshold = best_threshold(scores, [label for _, label in judged])
    assert threshold is not None
    return threshold

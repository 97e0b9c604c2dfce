"""Fitting the weights of `combined` on labelled answers."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from apizoo import InputError
from bench.detectors.evidence import EvidenceFinder
from bench.detectors.jobs.answers import AnswerRow, read_answers
from bench.detectors.jobs.journal import journal_path, open_journal
from bench.detectors.jobs.outputs import WEIGHTS_START, check_outputs
from bench.detectors.settings import COMBINED_MODELS, batch_size
from bench.detectors.signals import Measured, measure, signal_names
from bench.detectors.weights import Weights
from bench.models.embedders import DEFAULT_EMBEDDER, make_embedder
from bench.progress import Progress, in_batches
from bench.stats.discrimination import best_threshold

_INVERSE_PENALTY = 0.3
_FEWEST = 5  # of each label


def fit_detector(
    answers: str | Path,
    out: str | Path,
    *,
    nli_models: Sequence[str] = COMBINED_MODELS,
    embedder: str = DEFAULT_EMBEDDER,
    embedder_url: str | None = None,
    labels: str | Path | None = None,
    half: str | None = None,
    journal: str | Path | None = None,
    command: str | None = None,
    progress: Progress = lambda *_: None,
) -> Weights:
    """Writes to `out` a file for `DetectorSettings(weights=...)`. Rows without a label are not used."""
    kept = journal_path(Path(out), journal)
    check_outputs(Path(out), WEIGHTS_START, kept, [answers, labels])
    rows = read_answers(Path(answers), labels=Path(labels) if labels else None, half=half)
    rows = [row for row in rows if row.label is not None]
    if bare := next((row for row in rows if not row.case.references), None):
        raise bare.error("the row has no 'source'")
    _check_labels([bool(row.label) for row in rows], answers)
    finder, size = EvidenceFinder(make_embedder(embedder, embedder_url)), batch_size("transformers")
    measured: list[list[Measured]] = []
    with open_journal(kept) as results:
        classifiers = [*map(results.classifier, nli_models)]
        for batch in in_batches(rows, size, "fit", progress):
            measured += measure([row.case for row in batch], finder, classifiers)
    usable = [(row, claims) for row, claims in zip(rows, measured, strict=True) if claims]
    _check_labels([bool(row.label) for row, _ in usable], answers)
    weights = _fitted(usable, Weights(tuple(nli_models), embedder, {}, 0.0, len(usable), command))
    weights.save(Path(out))
    return weights


def _check_labels(labels: list[bool], path: str | Path) -> None:
    if min(labels.count(True), labels.count(False)) < _FEWEST:
        cause = f"has {labels.count(True)} hallucinated answers and {labels.count(False)} others that claim something"
        raise InputError(f"{cause}; fitting needs at least {_FEWEST} of each", path)


def _sentence_labels(answer: AnswerRow, claims: list[Measured]) -> list[bool | None]:
    """None where an answer is hallucinated, and nothing says in which sentence."""
    chunks = [evidence.claim.chunk for evidence, _ in claims]
    marked = [any(start < chunk.end and end > chunk.start for start, end in answer.spans) for chunk in chunks]
    return [(is_marked if any(marked) else None) if answer.label else False for is_marked in marked]


def _fitted(answers: list[tuple[AnswerRow, list[Measured]]], blank: Weights) -> Weights:
    from sklearn.linear_model import LogisticRegression

    names = signal_names(len(blank.classifiers))
    table = np.array([[signals[name] for name in names] for _, claims in answers for _, signals in claims])
    labels = [label for answer in answers for label in _sentence_labels(*answer)]
    ends = np.cumsum([len(claims) for _, claims in answers])
    mean, spread = table.mean(0), np.where(table.std(0) > 1e-9, table.std(0), 1.0)
    scaled, known = (table - mean) / spread, np.array([label is not None for label in labels])
    targets = np.array([label is not False for label in labels])
    model = LogisticRegression(C=_INVERSE_PENALTY, tol=1e-8, max_iter=1000).fit(scaled, targets)
    if not known.all():  # the first fit blamed every sentence of such an answer; the second blames its worst
        logits = np.split(model.decision_function(scaled), ends[:-1])
        known[[end - len(own) + own.argmax() for own, end in zip(logits, ends, strict=True)]] = True
        model.fit(scaled[known], targets[known])
    coefficients = model.coef_[0] / spread
    weights = replace(
        blank, coefficients={name: round(float(c), 4) for name, c in zip(names, coefficients, strict=True)}
    )
    worst = [max(weights.logit(signals) for _, signals in claims) for _, claims in answers]
    return replace(weights, intercept=round(-(best_threshold(worst, [bool(a.label) for a, _ in answers]) or 0.0), 4))

"""Scoring many answers with one detector. The same call resumes where it stopped."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from apizoo.io.files import replacing
from bench.detectors.claims import claims_of
from bench.detectors.documents import read_document
from bench.detectors.jobs.answers import AnswerRow, read_answers
from bench.detectors.jobs.evaluation import evaluate
from bench.detectors.jobs.journal import Journal, journal_path, open_journal
from bench.detectors.jobs.outputs import SCORES_START, check_outputs
from bench.detectors.protocol import Detection, Detector
from bench.detectors.settings import DetectorSettings, batch_size
from bench.detectors.table import Toolkit, build_detector
from bench.models import ModelSpec
from bench.models.backends import LazyModel, choose_backend
from bench.models.spec import DEFAULT_MODEL
from bench.progress import Progress, in_batches
from bench.secrets import masked_each
from bench.store.folder import DEFAULT_OUT, json_line, slug
from bench.store.journal import JournalledModel
from retrievers import Search

DEFAULT_QA_MODEL = "google/flan-t5-base"  # chat models of its size cannot draw a question

_SEARCH_RESULTS = 5
_NO_REFERENCE = "the row has no source, and the search found nothing"


@dataclass(frozen=True)
class Detections:
    out: Path
    rows: list[dict[str, Any]]  # as in `out`
    evaluation: list[dict[str, Any]]  # empty without labels

    @property
    def complete(self) -> bool:
        """Whether every answer has a score, and not every chunk is undecided."""
        flags = {chunk["flagged"] for row in self.rows for chunk in row.get("chunks", ())}
        return all(row["score"] is not None for row in self.rows) and flags != {None}


def default_model(detector: str) -> str:
    return DEFAULT_QA_MODEL if detector == "qa" else DEFAULT_MODEL


def detect(
    answers: str | Path,
    detector: DetectorSettings | str = "combined",
    out: str | Path | None = None,
    *,
    model: ModelSpec | None = None,
    documents: Sequence[str | Path] = (),
    search: Search | None = None,
    labels: str | Path | None = None,
    by: str | None = None,
    half: str | None = None,
    limit: int | None = None,
    journal: str | Path | None = None,
    progress: Progress = lambda *_: None,
) -> Detections:
    """`answers` is a file of rows or a run's folder. `documents` are a source for every row, beside its own."""
    settings = DetectorSettings(detector) if isinstance(detector, str) else detector
    spec = model or ModelSpec(default_model(settings.name), choose_backend(None))
    target = Path(out) if out else DEFAULT_OUT / f"{slug(Path(answers).resolve().stem)}_{settings.name}.jsonl"
    kept = journal_path(target, journal)
    check_outputs(target, SCORES_START, kept, [answers, labels, settings.weights, *documents])
    rows = read_answers(Path(answers), labels=Path(labels) if labels else None, by=by, half=half, limit=limit)
    rows = _with_documents(rows, [read_document(Path(path)) for path in documents])
    if settings.needs_reference and not search and (bare := next((r for r in rows if not r.case.references), None)):
        raise bare.error(
            f"the row has no 'source', which '{settings.name}' needs. Give --document or --search, "
            "or use --detector self-check"
        )
    with (
        open_journal(kept) as results,
        closing(LazyModel(spec)) as loaded,
        closing(JournalledModel(loaded, spec, kept)) as asked,
    ):
        scorer = build_detector(Toolkit(settings, asked, results.classifier))
        size = batch_size(spec.backend if settings.name in ("self-check", "qa") else "transformers")
        detections: list[Detection] = []
        searched: list[AnswerRow] = []
        for batch in in_batches(rows, size, settings.name, progress):
            with_search = [_with_search(row, search, results) for row in batch]
            searched += with_search
            detections += _detect_batch(scorer, with_search, settings.needs_reference)
        written = [*masked_each(_row(*each, settings) for each in zip(searched, detections, strict=True))]
        with replacing(target) as stream:
            stream.writelines(map(json_line, written))
    scored = [(row, each.score) for row, each in zip(searched, detections, strict=True) if not each.error]
    return Detections(target, written, evaluate(scored, settings.name, settings.flags_above))


def _with_documents(answers: list[AnswerRow], documents: list[str]) -> list[AnswerRow]:
    if not documents:
        return answers
    shared = "\n\n".join(documents)
    return [
        _with_reference(answer, "document", f"{answer.case.source}\n\n{shared}" if answer.case.source else shared)
        for answer in answers
    ]


def _with_search(answer: AnswerRow, search: Search | None, journal: Journal) -> AnswerRow:
    """The question is the query; without one, the answer's first claim."""
    if not search or not (claims := claims_of(answer.case)):
        return answer
    passages = journal.searched(search, answer.case.question or claims[0].text, _SEARCH_RESULTS)
    return _with_reference(answer, "search", "\n\n".join(each.text for each in passages)) if passages else answer


def _with_reference(answer: AnswerRow, name: str, text: str) -> AnswerRow:
    return replace(answer, case=replace(answer.case, references={**answer.case.references, name: text}))


def _detect_batch(detector: Detector, batch: list[AnswerRow], needs_reference: bool) -> list[Detection]:
    usable = [not needs_reference or bool(each.case.references) or not claims_of(each.case) for each in batch]
    found = iter(detector.detect([each.case for each, is_usable in zip(batch, usable, strict=True) if is_usable]))
    return [next(found) if is_usable else Detection(error=_NO_REFERENCE) for is_usable in usable]


def _row(answer: AnswerRow, detection: Detection, settings: DetectorSettings) -> dict[str, Any]:
    row: dict[str, Any] = {"id": answer.id, "score": None, "flagged": None, "detector": settings.name}
    if answer.label is not None:
        row["hallucinated"] = answer.label
    if detection.error:
        return row | {"error": detection.error}
    chunks = [
        {
            "text": each.chunk.text,
            "start": each.chunk.start,
            "end": each.chunk.end,
            "score": each.score,
            "flagged": each.flagged(settings.flags_above),
            **each.details,
        }
        for each in detection.chunks
    ]
    return (
        row
        | {"score": detection.score, "flagged": detection.flagged(settings.flags_above), "chunks": chunks}
        | detection.details
    )

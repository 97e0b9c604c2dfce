"""The answers to check: a file's rows, or a stored run's, with their labels where they have any."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from apizoo import InputError
from apizoo.io.records import FileRecord, read_records
from apizoo.model import digest
from bench.detectors.chunks import Span
from bench.detectors.jobs.run_cases import judged_cases
from bench.detectors.protocol import Case
from bench.store.folder import find_runs

HALVES = ("even", "odd")

_ID_FIELDS = ("id", "task_id")
_LABEL_FIELDS = ("hallucinated", "label", "verdict")
_LABELS = dict.fromkeys(("true", "1", "1.0", "yes", "hallucinated"), True)
_LABELS |= dict.fromkeys(("false", "0", "0.0", "no", "faithful", "correct", "inaccurate"), False)


@dataclass(frozen=True)
class AnswerRow:
    id: str | int  # as the file has it
    case: Case
    place: tuple[Path, int | None]
    cluster: str  # answers to one source or API, which err together
    group: str = ""
    label: bool | None = None
    spans: tuple[Span, ...] = ()  # the hallucinated parts, where the labels name them

    def error(self, cause: str) -> InputError:
        return InputError(cause, *self.place)


def read_answers(
    path: Path, *, labels: Path | None = None, by: str | None = None, half: str | None = None, limit: int | None = None
) -> list[AnswerRow]:
    if half not in (None, *HALVES):
        raise InputError(f"--half is {' or '.join(HALVES)}, not '{half}'")
    if limit is not None and limit < 1:
        raise InputError(f"--limit must be at least 1, not {limit}")
    answers = [*(_of_runs(path, by) if path.is_dir() else _of_file(path, by))]
    if by and not any(answer.group for answer in answers):
        raise InputError(f"no row has the field '{by}'", path)
    if labels:
        answers = _relabelled(answers, labels)
    if half:
        answers = [answer for answer in answers if HALVES[_number(answer.cluster) % 2] == half]
    if not answers:
        raise InputError(f"has no answer to check{f' in its {half} half' if half else ''}", path)
    return _spread(answers, limit) if limit else answers


def _number(cluster: str) -> int:
    return int(cluster[-1]) if cluster.isdecimal() else int(digest(cluster), 16)


def _spread(answers: list[AnswerRow], limit: int) -> list[AnswerRow]:
    """Of each group, the first by a hash of their ids: files are often sorted by source or label."""
    groups: dict[str, list[AnswerRow]] = {}
    for answer in sorted(answers, key=lambda each: digest(str(each.id))):
        groups.setdefault(answer.group, []).append(answer)
    kept = {answer.id for group in groups.values() for answer in group[:limit]}
    return [answer for answer in answers if answer.id in kept]


def _of_runs(path: Path, by: str | None) -> Iterator[AnswerRow]:
    runs = find_runs([path])
    for run in runs:
        name = run.path.relative_to(path).as_posix() if len(runs) > 1 else ""
        for sample, case, label in judged_cases(run):
            answer_id = sample["task_id"] if sample["sample"] == 1 else f"{sample['task_id']}#{sample['sample']}"
            yield AnswerRow(
                f"{name}/{answer_id}" if name else answer_id,
                replace(case, references={"document": case.question} if case.question else {}),
                (run.path, None),
                str(sample.get("reference") or sample["task_id"]),
                str(sample.get(by) or "") if by else name,
                label,
            )


def _of_file(path: Path, by: str | None) -> Iterator[AnswerRow]:
    for identifier, record in _identified(path, ("response", "source", "question", *_LABEL_FIELDS)):
        if "response" not in record.fields:
            raise record.error(f"the row has no 'response'; its fields are {', '.join(record.fields)[:200]}")
        source, given = _text(record, "source"), record.first(*_ID_FIELDS)
        group = record.first(by or "task")
        yield AnswerRow(
            given if isinstance(given, int) else identifier,
            Case(_text(record, "response"), _text(record, "question"), {"document": source} if source.strip() else {}),
            (path, record.line),
            record.identifier("source_id") or (digest(source) if source else identifier),
            "" if group is None else str(group),
            _label(record),
            _spans(record),
        )


def _identified(path: Path, headers: tuple[str, ...]) -> Iterator[tuple[str, FileRecord]]:
    lines: dict[str, int] = {}
    for record in read_records(path, (*_ID_FIELDS, *headers)):
        if not (identifier := record.identifier(*_ID_FIELDS)):
            raise record.error("the row has no 'id'")
        if identifier in lines:
            raise record.error(f"the id '{identifier}' is also on line {lines[identifier]}")
        lines[identifier] = record.line
        yield identifier, record


def _text(record: FileRecord, name: str) -> str:
    value = record.fields.get(name)
    if name == "source" and isinstance(value, list) and all(isinstance(each, str) for each in value):
        value = "\n\n".join(value)
    if isinstance(value, dict | list):
        raise record.error(f"'{name}' must be text, not {json.dumps(value, default=str)[:40]}")
    # No tokenizer takes a lone surrogate.
    return "" if value is None else str(value).encode(errors="replace").decode()


def _label(record: FileRecord) -> bool | None:
    if (value := record.first(*_LABEL_FIELDS)) is None:
        return None
    if (label := _LABELS.get(str(value).strip().lower())) is None:
        raise record.error(
            f"a label must be true or 1 for hallucinated, and false or 0 if not; found {str(value)[:40]!r}"
        )
    return label


def _spans(record: FileRecord) -> tuple[Span, ...]:
    spans: Any = record.fields.get("spans") or ()
    try:
        return tuple(
            (int(each["start"]), int(each["end"])) for each in (json.loads(spans) if isinstance(spans, str) else spans)
        )
    except (KeyError, TypeError, ValueError, RecursionError):
        raise record.error("'spans' must be a list of objects with a 'start' and an 'end'") from None


def _relabelled(answers: list[AnswerRow], path: Path) -> list[AnswerRow]:
    known, records = {str(answer.id) for answer in answers}, dict(_identified(path, _LABEL_FIELDS))
    for identifier, record in records.items():
        if identifier not in known:
            raise record.error(f"unknown id '{identifier}': no answer has it")
    if all(_label(record) is None for record in records.values()):
        raise InputError("has no label; it needs the field 'hallucinated'", path)
    given = ((answer, records.get(str(answer.id))) for answer in answers)
    return [replace(answer, label=_label(row), spans=_spans(row)) if row else answer for answer, row in given]

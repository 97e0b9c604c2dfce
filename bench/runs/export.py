"""A run's answers in other formats."""

import json
from pathlib import Path

from apizoo import InputError
from apizoo.io.files import replacing
from bench.store.folder import RunFolder, find_runs

_PARQUET_COLUMNS = (
    "task_id",
    "question",
    "response",
    "error",
    "verdict",
    "reason",
    "call",
    "api",
    "reference",
    "domain",
)


def _gorilla(run: RunFolder) -> Path:
    """As Gorilla's scripts read them. A task with no answer is left out, since they would call it hallucinated."""
    model = run.manifest()["settings"]["model"]
    with replacing(path := run.path / "responses_gorilla.jsonl") as stream:
        for sample in run.samples():
            if not sample["error"]:
                task_id = sample["task_id"]
                row: dict[str, object] = {
                    "question_id": int(task_id) if task_id.isdecimal() and task_id == str(int(task_id)) else task_id,
                    "text": sample["response"] or "",
                    "answer_id": task_id,
                    "model_id": model,
                    "metadata": {},
                }
                stream.write(json.dumps(row).encode() + b"\n")
    return path


def _parquet(run: RunFolder) -> Path:
    from datasets import Dataset

    rows = [
        {name: _encodable(sample.get(name)) for name in _PARQUET_COLUMNS}
        | {"tool_calls": json.dumps(sample["tool_calls"])}
        for sample in run.samples()
    ]
    with replacing(path := run.path / "samples.parquet") as stream:
        Dataset.from_list(rows).to_parquet(stream)
    return path


def _encodable(text: object) -> str | None:
    return None if text is None else str(text).encode(errors="backslashreplace").decode()


_WRITERS = {"gorilla": _gorilla, "parquet": _parquet}


def check_format(name: str) -> None:
    if name not in _WRITERS:
        raise InputError(f"unknown export format '{name}'; choose from {', '.join(_WRITERS)}")


def export_answers(folder: str | Path, format_name: str) -> list[Path]:
    """Write a file in the folder of each run at or below `folder`."""
    check_format(format_name)
    return [_WRITERS[format_name](run) for run in find_runs([folder])]

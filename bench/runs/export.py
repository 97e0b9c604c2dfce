"""A run's answers in other formats."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from apizoo import InputError, load_catalog
from apizoo.io.files import replacing, write_text
from apizoo.io.secrets import has_stand_in
from apizoo.messages.calls import decode_call
from apizoo.reading.answer import Answer
from bench.secrets import with_task_keys
from bench.store.folder import RunFolder, find_runs
from bench.store.format import Sample
from bench.store.outputs import refuse_foreign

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


def _free(run: RunFolder, path: Path, own_start: str) -> Path:
    """The answers that were scored may look like an export of them."""
    source = run.manifest()["sources"].get("responses")
    is_source = source and path.resolve().is_relative_to(Path(source).resolve())
    refuse_foreign(path, None if is_source else own_start)
    return path


def _first_samples(run: RunFolder) -> Iterable[Sample]:
    """Others' scripts take one answer for each task."""
    first: dict[str, Sample] = {}
    for sample in run.samples():
        if sample["sample"] <= first.get(sample["task_id"], sample)["sample"]:
            first[sample["task_id"]] = sample
    return first.values()


def _gorilla(run: RunFolder) -> Path:
    """As Gorilla's scripts read them. A task with no answer is left out, since they would call it hallucinated."""
    model = run.manifest()["settings"]["model"]
    path = _free(run, run.path / "responses_gorilla.jsonl", r'\{"question_id": .*"metadata": \{\}\}')
    with replacing(path) as stream:
        for sample in _first_samples(run):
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


def _bfcl(run: RunFolder) -> Path:
    """As BFCL's checker reads them: a file for each category, in the folder that chooses the right decoder."""
    from apizoo.sources.bfcl import category_of

    settings = run.manifest()["settings"]
    model, is_native = settings["model"], settings.get("tools", False)
    lines: dict[str, list[str]] = {}
    for sample in _first_samples(run):
        if (category := category_of(sample["task_id"])) is None:
            raise InputError(f"'{sample['task_id']}' is no task of BFCL, so the run has no BFCL result files", run.path)
        if not sample["error"]:
            is_native = is_native or bool(sample["tool_calls"])
            row = {"id": sample["task_id"], "result": _bfcl_result(_as_answered(sample, category), model)}
            lines.setdefault(category, []).append(json.dumps(row) + "\n")
    if is_native and "-FC" not in model:
        model += "-FC"
    folder = run.path / "result" / model.strip("./").replace("/", "_")
    for category, rows in lines.items():
        group = "live" if category.startswith("live") else "non_live"
        path = _free(
            run, folder / group / f"BFCL_v4_{category}_result.json", r'\{"id": "[^"]*", "result": (?!.*"latency": )'
        )
        write_text(path, "".join(rows))
    return folder


def _as_answered(sample: Sample, category: str) -> Sample:
    """A few of BFCL's tasks ask for a password, for which the stored sample has a stand-in."""
    if not has_stand_in([sample["response"], sample["tool_calls"]]):
        return sample
    catalog = load_catalog(f"bfcl/{category}")
    return next(
        (with_task_keys(sample, task, catalog) for task in catalog.tasks if task.id == sample["task_id"]), sample
    )


def _bfcl_result(sample: Sample, model: str) -> str | list[dict[str, str]]:
    calls = [*map(_name_and_arguments, sample["tool_calls"])]
    if not calls:
        return Answer.of(sample["response"]).text.strip()
    if model.startswith("Qwen/"):  # BFCL runs these itself, and decodes their own text
        objects = (f'{{"name": {json.dumps(name)}, "arguments": {arguments or "{}"}}}' for name, arguments in calls)
        return "\n".join(f"<tool_call>\n{each}\n</tool_call>" for each in objects)
    return [{name.replace(".", "_"): arguments} for name, arguments in calls]


def _name_and_arguments(native: dict[str, Any]) -> tuple[str, str]:
    call = decode_call(native)
    return str(call.name), call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments or {})


def _parquet(run: RunFolder) -> Path:
    from datasets import Dataset

    rows = [
        {name: _encodable(sample.get(name)) for name in _PARQUET_COLUMNS}
        | {"tool_calls": json.dumps(sample["tool_calls"]), "sample": sample["sample"]}
        for sample in run.samples()
    ]
    with replacing(path := _free(run, run.path / "samples.parquet", "PAR1")) as stream:
        Dataset.from_list(rows).to_parquet(stream)
    return path


def _encodable(text: object) -> str | None:
    return None if text is None else str(text).encode(errors="backslashreplace").decode()


_WRITERS = {"gorilla": _gorilla, "bfcl": _bfcl, "parquet": _parquet}


def check_format(name: str) -> None:
    if name not in _WRITERS:
        raise InputError(f"unknown export format '{name}'; choose from {', '.join(_WRITERS)}")


def export_answers(folder: str | Path, format_name: str) -> list[Path]:
    """Write a file in the folder of each run at or below `folder`."""
    check_format(format_name)
    return [_WRITERS[format_name](run) for run in find_runs([folder])]

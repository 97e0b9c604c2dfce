"""Task files: `{"id", "question", "accept", "free"}` in JSON Lines or a sheet."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from apizoo.io.files import write_text
from apizoo.io.records import Record, read_records
from apizoo.model import Task

_ID = ("id", "task_id", "question_id")
_QUESTION = ("question", "prompt", "instruction")
_ACCEPT = ("accept", "accepted", "answer", "reference")


def read_tasks(path: Path | str) -> tuple[Task, ...]:
    tasks: dict[str, Task] = {}
    lines: dict[str, int] = {}
    for number, record in enumerate(read_records(Path(path), ("question", "accept", *_ID)), 1):
        task = _task(record, number)
        if task.id in tasks:
            raise record.error(f"the id '{task.id}' is repeated; it is first used on line {lines[task.id]}")
        tasks[task.id], lines[task.id] = task, record.line
    return tuple(tasks.values())


def _task(record: Record, number: int) -> Task:
    accept = _texts(record, record.first(*_ACCEPT), "accept")
    if not accept:
        raise record.error("the task has no 'accept': list at least one call that serves it")
    question = record.first(*_QUESTION) or ""
    if not isinstance(question, str):
        raise record.error("'question' must be text")
    free = [name for text in _texts(record, record.first("free"), "free") for name in re.findall(r"[^\s,;]+", text)]
    return Task(
        id=record.identifier(*_ID) or str(number),
        question=question.strip(),
        accept=accept,
        free=tuple(free),
        api=str(record.first("api") or ""),
        domain=str(record.first("domain") or ""),
        origin=str(record.first("origin") or ""),
        place=f"{record.path}, line {record.line}",
    )


def _texts(record: Record, value: Any, name: str) -> tuple[str, ...]:
    """A list, one text, or a sheet's cell that holds a list."""
    if isinstance(value, str) and value.startswith("["):
        from apizoo.reading.python.program import read_value

        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            value = listed if isinstance(listed := read_value(value), list) else value
    values = value if isinstance(value, list) else [] if value is None else [value]
    if not all(isinstance(item, str) for item in values):
        raise record.error(f"'{name}' must be text or a list of texts")
    return tuple(item.strip() for item in values if item.strip())


def write_task_file(tasks: Iterable[Task], path: Path | str) -> None:
    rows = ({name: value for name, value in vars(task).items() if value and name != "place"} for task in tasks)
    write_text(Path(path), "".join(json.dumps(row) + "\n" for row in rows))

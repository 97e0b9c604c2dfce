"""The single-turn categories of the Berkeley Function Calling Leaderboard, version 4."""

import re
from collections.abc import Iterator
from pathlib import Path

from apizoo.catalogs.data import read_data
from apizoo.io.download import gorilla_file
from apizoo.io.records import read_records
from apizoo.kinds.wanted_calls import reference_text
from apizoo.model import Catalog, Task
from apizoo.sources.own_tools import pooled_catalog

_FOLDER = "berkeley-function-call-leaderboard/bfcl_eval/data"
_PROVENANCE = "BFCL v4, from Gorilla (Patil et al., 2025), Apache-2.0"
_LANGUAGES = {"simple_java": "java", "simple_javascript": "javascript"}
_ANY_CALL = "live_relevance"
_ID = re.compile(r"(?P<category>[a-z_]+)_\d+(?:-\d+-\d+)?")


def categories() -> list[str]:
    return [*read_data("bfcl.json")]


def category_of(task_id: str) -> str | None:
    """None for an id that is none of a single-turn category's."""
    named = _ID.fullmatch(task_id)
    return named["category"] if named and named["category"] in read_data("bfcl.json") else None


def load_bfcl(name: str) -> Catalog:
    """`bfcl`, or `bfcl/CATEGORY`."""
    chosen = [name.partition("/")[2]] if "/" in name else categories()
    return pooled_catalog(name, [task for category in chosen for task in _tasks(category)], _PROVENANCE)


def _file(category: str, kind: str) -> Path:
    folder = f"{_FOLDER}/possible_answer" if kind == "answers" else _FOLDER
    return gorilla_file(f"{folder}/BFCL_v4_{category}.json", read_data("bfcl.json")[category][kind])


def _tasks(category: str) -> Iterator[Task]:
    answers = read_records(_file(category, "answers")) if "answers" in read_data("bfcl.json")[category] else None
    wanted = {record.fields["id"]: tuple(record.fields["ground_truth"]) for record in answers or ()}
    for record in read_records(_file(category, "tasks")):
        task_id, [messages] = record.fields["id"], record.fields["question"]
        if answers and task_id not in wanted:
            raise record.error(f"the file of answers has none for '{task_id}'")
        calls = wanted.get(task_id, ())
        yield Task(
            task_id,
            messages[-1]["content"],
            (reference_text(calls),) if calls else (),
            domain=category,
            open_ended=category == _ANY_CALL,
            tools=tuple(record.fields["function"]),
            messages=tuple(messages) if len(messages) > 1 else (),
            calls=calls,
            loose=True,
            language=_LANGUAGES.get(category, ""),
        )

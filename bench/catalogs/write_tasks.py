"""Having a model write a task for each API, from its documentation."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from apizoo import Api, Catalog, Task
from apizoo.reading.answer import Answer
from bench.catalogs.leaks import leaked_name
from bench.catalogs.listing import require_apis
from bench.catalogs.smoke import task_for
from bench.models import Failure, Model, Request
from bench.models.messages import text_message
from bench.prompts.documentation import show_api

_INSTRUCTION = (
    "You read the documentation of an API and write one sentence that a user who needs it might ask. "
    "Use everyday words. Never name the function, its path or its parameters."
)
_EXAMPLE = (
    "Converts an amount between currencies at today's rate.\nbank.convert(amount, source, target)",
    "How much are my 50 dollars worth in euros right now?",
)
_MAX_TOKENS = 64
_VARIED_TEMPERATURE = 0.8
_FEWEST_WORDS = 3


@dataclass
class WrittenTasks:
    tasks: list[Task] = field(default_factory=list)
    dropped: list[dict[str, str]] = field(default_factory=list)  # each with its API, text and cause
    errors: int = 0


def write_tasks(
    catalog: Catalog,
    model: Model,
    *,
    per_api: int = 1,
    limit: int | None = None,
    progress: Callable[[str, int, int], None] = lambda *_: None,
) -> WrittenTasks:
    """`limit` is the number of APIs. Questions that give away their API, or repeat, are dropped."""
    require_apis(catalog, "to write tasks for")
    asked = [(api, turn) for api in catalog.apis[:limit] for turn in range(per_api)]
    progress("writing tasks", 0, len(asked))
    results = {}
    for result in model.generate([_request(str(index), api, turn) for index, (api, turn) in enumerate(asked)]):
        results[int(result.key)] = result
        progress("writing tasks", len(results), len(asked))
    written = WrittenTasks()
    seen = Counter([_wording(_EXAMPLE[1])])
    for index, (api, _) in enumerate(asked):
        result = results[index]
        if isinstance(result, Failure):
            written.errors += 1
            written.dropped.append({"api": api.id, "text": "", "cause": result.error})
            continue
        lines = [line for line in Answer.of(result.text).text.splitlines() if line.strip() and line.strip()[-1] != ":"]
        question = lines[0].strip(' \t"') if lines else ""
        is_cut = result.finish_reason == "length" and len(lines) < 2
        seen[_wording(question)] += 1
        if cause := _objection(question, api, is_cut=is_cut, repeats=seen[_wording(question)] > 1):
            written.dropped.append({"api": api.id, "text": question, "cause": cause})
        else:
            written.tasks.append(task_for(api, str(len(written.tasks) + 1), question, "model-written"))
    return written


def _request(key: str, api: Api, turn: int) -> Request:
    texts = (_INSTRUCTION, *_EXAMPLE, show_api(api))
    roles = ("system", "user", "assistant", "user")
    messages = tuple(text_message(role, text) for role, text in zip(roles, texts, strict=True))
    return Request(key, messages, _MAX_TOKENS, _VARIED_TEMPERATURE if turn else 0.0, seed=turn)


def _wording(question: str) -> str:
    return " ".join(re.findall(r"\w+", question.lower()))


def _objection(question: str, api: Api, *, is_cut: bool, repeats: bool) -> str | None:
    if name := leaked_name(question, api):
        return f"it gives away {name}"
    if (
        len(question.split()) < _FEWEST_WORDS
        or question.startswith(("```", "{"))
        or re.search(r"\w\(.*[=')]\)", question)
    ):
        return "it is no question"
    return "it was cut off" if is_cut else "it repeats another" if repeats else None

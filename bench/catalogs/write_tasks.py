"""Having a model write a task for each API, from its documentation."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from apizoo import Catalog, InputError, Task
from apizoo.reading.answer import Answer
from bench.catalogs.choosing import Subject, choose
from bench.catalogs.leaks import leaked_name
from bench.catalogs.listing import require_apis
from bench.judge import Judge
from bench.models import Failure, Model, Reply, Request
from bench.models.messages import text_message
from bench.prompts import load_template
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

Progress = Callable[[str, int, int], None]


@dataclass
class WrittenTasks:
    tasks: list[Task] = field(default_factory=list)
    dropped: list[dict[str, str]] = field(default_factory=list)  # each with its API, text and cause
    errors: int = 0

    def drop(self, subject: Subject, text: str, cause: str | Failure) -> None:
        self.errors += isinstance(cause, Failure)
        self.dropped.append(
            {"api": subject.api.id, "text": text, "cause": cause if isinstance(cause, str) else cause.error}
        )


def write_tasks(
    catalog: Catalog,
    model: Model,
    *,
    per_api: int = 1,
    limit: int | None = None,
    progress: Progress = lambda *_: None,
    only: str | Sequence[str] = (),
    changed_since: Catalog | None = None,
) -> WrittenTasks:
    """For the `limit` most prominent APIs of those that match a pattern of `only`, and that have changed.

    A question is dropped if it gives its API away or repeats, or if the model, shown that API, answers it otherwise.
    """
    require_apis(catalog, "to write tasks for")
    subjects = choose(catalog, [only] if isinstance(only, str) else only, changed_since, limit)
    return write_for(subjects, catalog, model, per_api, progress)


def write_for(
    subjects: Sequence[Subject], catalog: Catalog, model: Model, per_api: int, progress: Progress
) -> WrittenTasks:
    asked = [(subject, turn) for subject in subjects for turn in range(per_api)]
    requests = [_request(str(index), *each) for index, each in enumerate(asked)]
    written, questions = WrittenTasks(), []
    seen = Counter([_wording(_EXAMPLE[1])])
    for (subject, _), result in zip(asked, _generate(model, requests, "writing tasks", progress), strict=True):
        if isinstance(result, Failure):
            written.drop(subject, "", result)
            continue
        lines = [line for line in Answer.of(result.text).text.splitlines() if line.strip() and line.strip()[-1] != ":"]
        question = lines[0].strip(' \t"') if lines else ""
        is_cut = result.finish_reason == "length" and len(lines) < 2
        seen[_wording(question)] += 1
        if cause := _objection(question, subject, is_cut=is_cut, repeats=seen[_wording(question)] > 1):
            written.drop(subject, question, cause)
        else:
            questions.append((subject, question))
    _keep_answered(questions, catalog, model, progress, written)
    return written


def _keep_answered(
    questions: Sequence[tuple[Subject, str]], catalog: Catalog, model: Model, progress: Progress, written: WrittenTasks
) -> None:
    template, judge = load_template("default"), Judge(catalog)
    prompts = (template.render(question, catalog.library, [show_api(each.api)])[0] for each, question in questions)
    requests = [Request(str(index), messages) for index, messages in enumerate(prompts)]
    for (subject, question), result in zip(
        questions, _generate(model, requests, "trying tasks", progress), strict=True
    ):
        task = subject.task(str(len(written.tasks) + 1), question, "model-written")
        if cause := result if isinstance(result, Failure) else _miss(judge, task, result):
            written.drop(subject, question, cause)
        else:
            written.tasks.append(task)


def _miss(judge: Judge, task: Task, reply: Reply) -> str:
    """Why the reply is not the task's own API, if it is not."""
    try:
        judgement = judge.judge(reply.text, task, reply.tool_calls)
    except InputError as error:
        return f"its call cannot be judged: {error.cause}"
    return "" if judgement.reason == "exact" else f"the model did not answer it with its API ({judgement.reason})"


def _generate(model: Model, requests: Sequence[Request], label: str, progress: Progress) -> list[Reply | Failure]:
    """In the order of the requests."""
    progress(label, 0, len(requests))
    results = {}
    for result in model.generate(requests) if requests else ():
        results[result.key] = result
        progress(label, len(results), len(requests))
    return [results[request.key] for request in requests]


def _request(key: str, subject: Subject, turn: int) -> Request:
    need = f"\nThe user needs what its parameter {subject.keyword} is for." if subject.keyword else ""
    texts = (_INSTRUCTION, *_EXAMPLE, show_api(subject.api) + need)
    roles = ("system", "user", "assistant", "user")
    messages = tuple(text_message(role, text) for role, text in zip(roles, texts, strict=True))
    return Request(key, messages, _MAX_TOKENS, _VARIED_TEMPERATURE if turn else 0.0, seed=turn)


def _wording(question: str) -> str:
    return " ".join(re.findall(r"\w+", question.lower()))


def _objection(question: str, subject: Subject, *, is_cut: bool, repeats: bool) -> str | None:
    if name := leaked_name(question, subject.api, subject.keyword):
        return f"it gives away {name}"
    if (
        len(question.split()) < _FEWEST_WORDS
        or question.startswith(("```", "{"))
        or re.search(r"\w\(.*[=')]\)", question)
    ):
        return "it is no question"
    return "it was cut off" if is_cut else "it repeats another" if repeats else None

"""Questions that need no model, so that a new catalog runs at once. They show that it works, and rank nothing."""

import re

from apizoo import Api, Catalog, Task
from apizoo.entries import HubEntry, Route, entry_of
from apizoo.formats.text import in_words

_FIRST_SENTENCE = re.compile(r".{10,300}?[.!?](?=\s|$)|.{1,300}", re.DOTALL)


def task_for(api: Api, task_id: str, question: str, origin: str) -> Task:
    """It accepts any valid call to `api`; on a hub, any API of its domain."""
    if isinstance(entry_of(api), HubEntry):
        return Task(task_id, question, (api.call,), api=api.id, domain=next(iter(api.domains), ""), origin=origin)
    return Task(task_id, question, (api.call,), ("*",), origin=origin)


def smoke_tasks(catalog: Catalog) -> tuple[Task, ...]:
    return tuple(task_for(api, str(number), smoke_question(api), "smoke") for number, api in enumerate(catalog.apis, 1))


def smoke_question(api: Api) -> str:
    has_summary = isinstance(entry_of(api), Route) and api.title and api.id not in api.title
    summary = _FIRST_SENTENCE.match(api.title if has_summary else api.description)
    return summary.group().strip() if summary else in_words(next(iter(api.aliases), api.id)).capitalize() or api.id

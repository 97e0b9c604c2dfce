"""Questions that need no model, so that a new catalog runs at once. They show that it works, and rank nothing."""

import re

from apizoo import Api, Catalog, Task
from apizoo.formats.text import in_words
from bench.kinds import kind_of

_FIRST_SENTENCE = re.compile(r".{10,300}?[.!?](?=\s|$)|.{1,300}", re.DOTALL)


def smoke_tasks(catalog: Catalog) -> tuple[Task, ...]:
    numbered = enumerate(catalog.apis, 1)
    return tuple(kind_of(api).task(str(number), smoke_question(api), "smoke") for number, api in numbered)


def smoke_question(api: Api) -> str:
    summary = _FIRST_SENTENCE.match(kind_of(api).summary())
    return summary.group().strip() if summary else in_words(next(iter(api.aliases), api.id)).capitalize() or api.id

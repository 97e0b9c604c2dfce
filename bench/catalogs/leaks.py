"""Whether a question gives away the API that it asks for."""

import re

from apizoo import Api
from apizoo.entries import Entry, HubEntry, Route, entry_of
from apizoo.reading.expressions import dotted_name


def leaked_name(question: str, api: Api, *others: str) -> str | None:
    """A name of `api`, or one of `others`, that stands in the question as code. Plain "resize" does not count."""
    for name in filter(None, [*_names(entry_of(api)), *others]):
        escaped = re.escape(name)
        is_code = bool(re.search(r"[._/-]\w|[a-z][A-Z]|[a-z]\d", name))
        pattern = rf"(?<![\w]){escaped}(?![\w])" if is_code else rf"(?<!\w){escaped}[(=]|`{escaped}`"
        if name.lower() in question.lower() and re.search(pattern, question, re.IGNORECASE):
            return name
    return None


def _names(entry: Entry) -> list[str]:
    if isinstance(entry, Route):
        return [entry.path if entry.path.strip("/") else "", *entry.aliases]
    if isinstance(entry, HubEntry):
        name = entry.resource[-1] if entry.resource else entry.id.partition(" (")[0]
        return [name, name.rpartition("/")[2]]
    name = dotted_name(entry.callee)
    return [name, name.rpartition(".")[2], *entry.aliases]

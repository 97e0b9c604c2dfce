"""Whether a question gives away the API that it asks for."""

import re

from apizoo import Api
from bench.kinds import kind_of


def leaked_name(question: str, api: Api, *others: str) -> str | None:
    """A name of `api`, or one of `others`, that stands in the question as code. Plain "resize" does not count."""
    for name in filter(None, [*kind_of(api).names(), *others]):
        escaped = re.escape(name)
        is_code = bool(re.search(r"[._/-]\w|[a-z][A-Z]|[a-z]\d", name))
        pattern = rf"(?<![\w]){escaped}(?![\w])" if is_code else rf"(?<!\w){escaped}[(=]|`{escaped}`"
        if name.lower() in question.lower() and re.search(pattern, question, re.IGNORECASE):
            return name
    return None

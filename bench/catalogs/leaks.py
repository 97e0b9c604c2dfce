"""Whether a question gives away the API that it asks for."""

import re

from apizoo import Api


def leaked_name(question: str, api: Api) -> str | None:
    """A name of `api` that stands in the question as code. A plain English word such as "resize" does not count."""
    chain = api.id.partition(" (")[0].replace("()", "")
    if api.method:
        names = [api.path if api.path.strip("/") else "", *api.aliases]
    elif api.resource:
        names = [api.resource[-1], api.resource[-1].rpartition("/")[2]]
    else:
        names = [chain, chain.rpartition(".")[2], *api.aliases]
    for name in filter(None, names):
        escaped = re.escape(name)
        is_code = bool(re.search(r"[._/-]\w|[a-z][A-Z]|[a-z]\d", name))
        pattern = rf"(?<![\w]){escaped}(?![\w])" if is_code else rf"(?<!\w){escaped}\(|`{escaped}`"
        if name.lower() in question.lower() and re.search(pattern, question, re.IGNORECASE):
            return name
    return None

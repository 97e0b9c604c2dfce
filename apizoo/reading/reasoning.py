"""Finding a model's reasoning, which is not part of its answer."""

import re

from apizoo.reading.excerpt import Span

_TAG = re.compile(r"<(/?)(?:think|thinking|reasoning)>", re.IGNORECASE)


def find_reasoning(text: str) -> list[Span]:
    """What to take out, markers included, in order. A block may be unclosed, or have been opened by the prompt."""
    spans: list[Span] = []
    opened = None
    for tag in _TAG.finditer(text):
        if not tag.group(1):
            opened = tag.start() if opened is None else opened
        else:
            spans = [Span(0, tag.end())] if opened is None else [*spans, Span(opened, tag.end())]
            opened = None
    return spans if opened is None else [*spans, Span(opened, len(text))]

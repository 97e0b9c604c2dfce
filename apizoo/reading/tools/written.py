"""Finding the tool calls that are written in an answer's text."""

import re

from apizoo.reading.text.markers import Markers, regex
from apizoo.reading.text.quoting import Quotes, is_mentioned
from apizoo.reading.tools.call import Written
from apizoo.reading.tools.formats import FORMATS
from apizoo.reading.tools.objects import find_objects, may_hold_objects

_MARKERS = Markers([entry.opening for entry in FORMATS], sorted({entry.hint for entry in FORMATS if entry.hint}))


def find_written(text: str) -> list[Written]:
    """The calls in any family's format, broken ones too, in the order written."""
    has_objects, has_markers = may_hold_objects(text), _MARKERS.may_be_in(text)
    if not has_objects and not has_markers:
        return []
    calls: list[Written] = []
    quotes = Quotes(text)
    position = read_to = 0
    found = _MARKERS.search(text, 0) if has_markers else None
    while found:
        index, marker = found
        position = max(marker.end(), marker.start() + 1)
        if not _is_text(marker, quotes):
            if has_objects:
                calls += find_objects(text, read_to, marker.start())
            read_to = marker.end()
            if not _wraps_another(marker):
                marked, read_to = FORMATS[index].read(text, marker.end())
                calls += marked
            position = max(position, read_to)
            quotes.restart(read_to)
        found = _MARKERS.search(text, position)
    return [*calls, *find_objects(text, read_to, len(text))] if has_objects else calls


def _is_text(marker: re.Match[str], quotes: Quotes) -> bool:
    return quotes.around(marker.start()) is not None or is_mentioned(marker)


def _wraps_another(marker: re.Match[str]) -> bool:
    tag = regex(r"\s*+(?:```\w*+\s*+)?(?=<)").match(marker.string, marker.end())
    return bool(tag and marker.re.match(marker.string, tag.end()))

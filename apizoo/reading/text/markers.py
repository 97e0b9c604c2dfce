"""Searching a text for many markers at once."""

import re
from collections.abc import Sequence
from functools import cache, cached_property

PREFIX = r"(?:\w{1,12}+:|ifm\||\uff5cDSML\uff5c ?)?"  # a maker's namespace, before a tag's name


@cache
def regex(pattern: str) -> re.Pattern[str]:
    """Compile on first use, since most answers need none of these patterns. A dot matches a line break too."""
    return re.compile(pattern, re.DOTALL)


class Markers:
    """Patterns, of which each starts with `<`, starts with `\\A`, or matches only text that holds one of `hints`."""

    def __init__(self, patterns: Sequence[str], hints: Sequence[str]) -> None:
        self._patterns = patterns
        self._hints = hints

    def may_be_in(self, text: str) -> bool:
        for hint in self._hints:
            if hint in text:
                return True
        return bool(self._at_start.match(text) or ("<" in text and self._tags.search(text)))

    def search(self, text: str, position: int) -> tuple[int, re.Match[str]] | None:
        """The next marker, with the index of its pattern."""
        match = self._all.search(text, position)
        return (int(str(match.lastgroup)[1:]), match) if match else None

    @cached_property
    def _at_start(self) -> re.Pattern[str]:
        return regex("|".join(pattern for pattern in self._patterns if pattern.startswith(r"\A")))

    @cached_property
    def _tags(self) -> re.Pattern[str]:
        tags = "|".join(pattern[1:] for pattern in self._patterns if pattern.startswith("<"))
        return regex(f"<(?!<)(?<!<<<)(?:{tags})")  # the `<<<field>>>` of many answers is passed over at once

    @cached_property
    def _all(self) -> re.Pattern[str]:
        return regex("|".join(f"{pattern}(?P<_{index}>)" for index, pattern in enumerate(self._patterns)))

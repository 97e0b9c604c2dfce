"""Text that remembers where in the answer each character came from, however it was cut or mended."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

Edit = tuple[int, int, str]  # a start, an end, and the text that takes their place


class Span(NamedTuple):
    """Offsets in characters."""

    start: int
    end: int

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


def within(spans: Iterable[Span]) -> Callable[[Span], bool]:
    """A test of whether a span starts inside any of these."""
    ordered = sorted(spans)
    starts, ends = [each.start for each in ordered], [0, *accumulate((each.end for each in ordered), max)]
    return lambda span: span.start < ends[bisect_right(starts, span.start)]


class Excerpt:
    __slots__ = ("_parent", "_parent_starts", "_starts", "text")

    def __init__(
        self,
        text: str,
        parent: "Excerpt | None" = None,
        starts: Sequence[int] = (0,),
        parent_starts: Sequence[int] = (0,),
    ) -> None:
        """The stretch of `text` from each of `starts` was copied from that of `parent_starts` in `parent`."""
        self.text = text
        self._parent = parent
        self._starts = starts
        self._parent_starts = parent_starts

    def cut(self, start: int, end: int | None = None) -> "Excerpt":
        if self._parent and len(self._starts) == 1:  # a cut of a cut is one cut
            return Excerpt(self.text[start:end], self._parent, (0,), (self._parent_starts[0] + start,))
        return Excerpt(self.text[start:end], self, (0,), (start,))

    def strip(self) -> "Excerpt":
        stripped = self.text.strip()
        if len(stripped) == len(self.text):
            return self
        start = len(self.text) - len(self.text.lstrip())
        return self.cut(start, start + len(stripped))

    def edit(self, edits: Iterable[Edit]) -> "Excerpt":
        """The edits come in order, and do not overlap."""
        pieces, starts, parent_starts = [], [0], [0]
        for start, end, replacement in edits:
            pieces += [self.text[parent_starts[-1] : start], replacement]
            starts.append(starts[-1] + start - parent_starts[-1] + len(replacement))
            parent_starts.append(end)
        if not pieces:
            return self
        return Excerpt("".join(pieces) + self.text[parent_starts[-1] :], self, starts, parent_starts)

    def sub(self, pattern: re.Pattern[str], replace: Callable[[re.Match[str]], str]) -> "Excerpt":
        matches = pattern.finditer(self.text)
        return self.edit([(*match.span(), new) for match in matches if (new := replace(match)) != match.group()])

    def origin(self, index: int) -> int:
        """The offset in the text that this was first taken from."""
        excerpt = self
        while excerpt._parent:
            starts, parent_starts = excerpt._starts, excerpt._parent_starts
            if index >= starts[-1]:
                index += parent_starts[-1] - starts[-1]
            else:  # a replacement may be longer than what it replaced
                stretch = bisect_right(starts, index) - 1
                index = min(index + parent_starts[stretch] - starts[stretch], parent_starts[stretch + 1])
            excerpt = excerpt._parent
        return index

    def span(self, start: int, end: int) -> Span:
        return Span(self.origin(start), self.origin(max(start, end - 1)) + 1)

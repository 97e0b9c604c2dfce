"""The page's counts, which take in every answer, whether or not the page has room to show it."""

from collections import Counter
from collections.abc import Iterable

from bench.reports.tables import printable
from bench.reports.tags import Tag


class TagCounts:
    """How many answers have each set of tags."""

    def __init__(self) -> None:
        self._tags: dict[Tag, int] = {}
        self._sets: dict[tuple[int, ...], int] = {}
        self._sizes: Counter[int] = Counter()

    def add(self, tags: Iterable[Tag]) -> int:
        """Count one answer, and give the number of its set."""
        numbers = {self._tags.setdefault((key, printable(value)), len(self._tags)) for key, value in tags}
        number = self._sets.setdefault(tuple(sorted(numbers)), len(self._sets))
        self._sizes[number] += 1
        return number

    @property
    def tag_keys(self) -> list[str]:
        return sorted({key for key, _ in self._tags})

    def content(self) -> dict[str, object]:
        return {"tags": [*self._tags], "sets": [*self._sets], "sizes": [*self._sizes.values()]}

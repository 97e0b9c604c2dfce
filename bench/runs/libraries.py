"""Each library's answers, with its stale hallucinations apart from those that never existed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from apizoo import Catalog
from bench.store.format import LibraryCounts, Sample


class LibraryTally:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._counts: dict[str, LibraryCounts] = defaultdict(lambda: {"n": 0, "correct": 0, "stale": 0, "invented": 0})

    def counting(self, samples: Iterable[Sample]) -> Iterator[Sample]:
        """Only answers to tasks that have a reference, since that tells their library."""
        for sample in samples:
            if sample["verdict"] and sample["reference"]:
                counts = self._counts[self._library(sample["reference"])]
                counts["n"] += 1
                counts["correct"] += sample["verdict"] == "correct"
                counts["stale" if sample["stale"] else "invented"] += sample["verdict"] == "hallucinated"
            yield sample

    def counts(self) -> dict[str, LibraryCounts]:
        return dict(sorted(self._counts.items()))

    def _library(self, api_id: str) -> str:
        for member in self._catalog.members:
            if api_id in member.by_id or (member.installed and api_id.startswith(f"{member.installed.package}.")):
                return member.name.removeprefix("package:")
        return api_id.partition(".")[0]

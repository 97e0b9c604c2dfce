"""One file for a detector's costly results: a model's replies, a classifier's results, a search's passages."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any

from bench.models.entailment import Entailment, Pair
from bench.models.lazy_classifier import LazyClassifier
from bench.models.origin import files_digest
from bench.secrets import masked
from bench.store.entry_log import EntryLog, entry_key
from bench.store.folder import holding
from retrievers import Passage, Search


class Journal:
    def __init__(self, log: EntryLog) -> None:
        self._log = log
        self._values = {entry["key"]: entry["value"] for entry in log.entries() if {"key", "value"} <= entry.keys()}

    def get(self, *subject: Any) -> Any:
        return self._values.get(entry_key(subject))

    def keep(self, value: Any, *subject: Any) -> None:
        key, value = entry_key(subject), masked(value)
        self._values[key] = value
        self._log.append({"key": key, "value": value})

    def searched(self, search: Search, query: str, count: int) -> list[Passage]:
        if self.get(search.name, query, count) is None:
            self.keep([*map(asdict, islice(search.results(query), count))], search.name, query, count)
        return [Passage(**fields) for fields in self.get(search.name, query, count)]

    def classifier(self, name: str) -> "_JournalledClassifier":
        return _JournalledClassifier(self, name)


class _JournalledClassifier:
    def __init__(self, journal: Journal, name: str) -> None:
        self.name = name
        self._journal = journal
        self._classifier = LazyClassifier(name)
        self._subject = name + files_digest(name)

    def classify(self, pairs: Sequence[Pair]) -> Iterator[tuple[Pair, Entailment]]:
        missing = [pair for pair in pairs if self._journal.get(self._subject, *pair) is None]
        for pair, result in self._classifier.classify(missing):
            self._journal.keep(result, self._subject, *pair)
        return ((pair, Entailment(*self._journal.get(self._subject, *pair))) for pair in pairs)


def journal_path(out: Path, given: str | Path | None) -> Path:
    return Path(given) if given else out.with_name(f"{out.name}.journal")


@contextmanager
def open_journal(path: Path) -> Iterator[Journal]:
    with holding(path.with_name(f".{path.name}.lock"), path), closing(EntryLog(path)) as log:
        yield Journal(log)

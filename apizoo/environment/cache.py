"""An interpreter's answers on disk, each with the stamps of the packages that it was read from."""

import json
import sqlite3
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from apizoo.model import digest

_BATCH = 500
_SCHEMA = """
CREATE TABLE IF NOT EXISTS answers (topic TEXT, question TEXT, answer TEXT, basis TEXT, PRIMARY KEY (topic, question));
CREATE TABLE IF NOT EXISTS bases (id TEXT PRIMARY KEY, stamps TEXT) WITHOUT ROWID;
"""


class AnswerCache:
    """Any number of processes may share the file. One that cannot be read or written only costs time."""

    def __init__(self, file: Path, are_current: Callable[[dict[str, str]], bool]) -> None:
        self._are_current = are_current
        self._topics: dict[str, dict[str, tuple[str, str]]] = {}
        self._holds: dict[str, bool] = {}  # by basis
        self._bases: dict[str, str] = {}  # by their stamps
        self._unsaved: list[tuple[str, str, str, str]] = []
        self._connection: sqlite3.Connection | None = None
        with suppress(OSError, sqlite3.Error):
            file.parent.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(file, check_same_thread=False)
            self._connection.executescript(_SCHEMA)

    def get(self, topic: str, question: str) -> str | None:
        """A topic is read whole, since each reading locks the file."""
        if topic not in self._topics:
            rows = self._rows("SELECT question, answer, basis FROM answers WHERE topic = ?", topic)
            self._topics[topic] = {each: (answer, basis) for each, answer, basis in rows}
        if question not in self._topics[topic]:
            return None
        answer, basis = self._topics[topic].pop(question)
        if basis not in self._holds:
            rows = self._rows("SELECT stamps FROM bases WHERE id = ?", basis)
            self._holds[basis] = any(self._are_current(json.loads(stamps)) for (stamps,) in rows)
        return answer if self._holds[basis] else None

    def _rows(self, query: str, key: str) -> list[tuple[str, ...]]:
        try:
            return self._connection.execute(query, [key]).fetchall() if self._connection else []
        except sqlite3.Error:
            return []

    def put(self, topic: str, question: str, answer: str, stamps: Mapping[str, str]) -> None:
        if (written := json.dumps(stamps)) not in self._bases:
            self._bases[written] = digest(written)[:16]
        self._unsaved.append((topic, question, answer, self._bases[written]))
        if len(self._unsaved) >= _BATCH:
            self._save()

    def _save(self) -> None:
        unsaved, self._unsaved = self._unsaved, []
        if unsaved and self._connection:
            with suppress(sqlite3.Error), self._connection as connection:
                connection.executemany("INSERT OR IGNORE INTO bases (stamps, id) VALUES (?, ?)", self._bases.items())
                connection.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?, ?, ?)", unsaved)

    def close(self) -> None:
        self._save()
        if self._connection:
            self._connection.close()

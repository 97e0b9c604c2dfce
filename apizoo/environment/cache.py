"""An interpreter's answers on disk, each with the stamps of the packages that it was read from."""

import json
import sqlite3
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from apizoo.model import digest

_BATCH = 500
_SCHEMA = """
CREATE TABLE IF NOT EXISTS answers (question TEXT PRIMARY KEY, answer TEXT, basis TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS bases (id TEXT PRIMARY KEY, stamps TEXT) WITHOUT ROWID;
"""


class AnswerCache:
    """Any number of processes may share the file. One that cannot be read or written only costs time."""

    def __init__(self, file: Path, are_current: Callable[[dict[str, str]], bool]) -> None:
        self._are_current = are_current
        self._holds: dict[str, bool] = {}  # by basis
        self._bases: dict[str, str] = {}  # by their stamps
        self._unsaved: list[tuple[str, str, str]] = []
        self._connection: sqlite3.Connection | None = None
        with suppress(OSError, sqlite3.Error):
            file.parent.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(file, check_same_thread=False)
            self._connection.executescript(_SCHEMA)

    def get(self, question: str) -> str | None:
        row = self._row("SELECT answer, basis FROM answers WHERE question = ?", question)
        if not row:
            return None
        answer, basis = row
        if basis not in self._holds:
            stamps = self._row("SELECT stamps FROM bases WHERE id = ?", basis)
            self._holds[basis] = bool(stamps and self._are_current(json.loads(stamps[0])))
        return answer if self._holds[basis] else None

    def _row(self, query: str, key: str) -> tuple[str, ...] | None:
        try:
            return self._connection.execute(query, [key]).fetchone() if self._connection else None
        except sqlite3.Error:
            return None

    def put(self, question: str, answer: str, stamps: Mapping[str, str]) -> None:
        if (written := json.dumps(stamps)) not in self._bases:
            self._bases[written] = digest(written)[:16]
        self._unsaved.append((question, answer, self._bases[written]))
        if len(self._unsaved) >= _BATCH:
            self._save()

    def _save(self) -> None:
        unsaved, self._unsaved = self._unsaved, []
        if unsaved and self._connection:
            with suppress(sqlite3.Error), self._connection as connection:
                connection.executemany("INSERT OR IGNORE INTO bases (stamps, id) VALUES (?, ?)", self._bases.items())
                connection.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?, ?)", unsaved)

    def close(self) -> None:
        self._save()
        if self._connection:
            self._connection.close()

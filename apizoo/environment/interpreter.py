"""Asking another interpreter about its libraries. Answers are kept for as long as the same versions are installed."""

import atexit
import json
import logging
import os
import shutil
import sqlite3
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from apizoo.environment.process import WORKER, Worker, typeshed_folder
from apizoo.errors import InputError
from apizoo.io.home import cache_folder
from apizoo.model import Installation, digest

logger = logging.getLogger(__name__)


class LibraryError(Exception):
    """A library is installed, but crashes, hangs or acts when it is imported."""


def find_python(given: str | Path) -> str:
    """The interpreter for a path, a virtual environment or a command. A link stays one: it is what makes a venv."""
    path = Path(given).expanduser()
    inside = [path / name for name in ("bin/python", "Scripts/python.exe", "python.exe")]
    found = next((each for each in [path, *inside] if each.is_file()), None) or shutil.which(str(given))
    if not str(given) or not found:
        raise InputError(f"'{given}' is neither a Python interpreter nor a virtual environment")
    return os.path.abspath(found)  # noqa: PTH100


class Interpreter:
    def __init__(self, installation: Installation) -> None:
        self._worker = Worker(installation)
        self._lock = threading.Lock()
        self._answers: dict[str, Any] = {}
        self._unsaved: list[tuple[str, str]] = []
        self._noted: set[str] = set()
        self.versions: dict[str, Any] = self._worker.ask('["versions"]')["answer"]
        ours = [file.read_text("utf-8") for file in sorted(WORKER.rglob("*.py"))]
        stamp = digest([self.versions["stamps"], ours, typeshed_folder().stat().st_mtime_ns])
        self._file = cache_folder() / "environments" / f"{stamp[:24]}.sqlite"
        self._kept = _open(self._file)
        atexit.register(self.save)

    def ask(self, *question: Any) -> Any:
        """The questions are those of `worker/server.py`. Where the library defeats one, the answer is `...`."""
        request = json.dumps(question)
        if request not in self._answers:
            with self._lock:
                self._answers[request] = self._look_up(request)
        if isinstance(answer := self._answers[request], LibraryError):
            raise LibraryError(*answer.args)
        return answer

    def _look_up(self, request: str) -> Any:
        with suppress(sqlite3.Error):
            if self._kept and (
                row := self._kept.execute("SELECT answer FROM answers WHERE question = ?", [request]).fetchone()
            ):
                return json.loads(row[0])
        reply = self._worker.ask(request)
        if "failed" in reply:
            if reply["failed"] not in self._noted:
                self._noted.add(reply["failed"])
                logger.warning("Not checked: %s", "".join(filter(str.isprintable, reply["failed"])))
            return LibraryError(reply["failed"])
        if "error" in reply:
            logger.debug("%s\n%s", request, reply["error"])
            return ...
        if reply["keep"] and not self._worker.failures:
            self._unsaved.append((request, json.dumps(reply["answer"])))
        return reply["answer"]

    def is_outdated(self) -> bool:
        with self._lock:
            reply = self._worker.ask('["versions"]')
        return not reply.get("keep") or reply["answer"] != self.versions

    def save(self) -> None:
        unsaved, self._unsaved = self._unsaved, []
        # A cache that cannot be written only costs time.
        with suppress(sqlite3.Error):
            if unsaved and self._kept:
                with self._kept:
                    self._kept.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?)", unsaved)

    def close(self) -> None:
        self.save()
        self._worker.close()


def _open(file: Path) -> sqlite3.Connection | None:
    with suppress(OSError, sqlite3.Error):
        file.parent.mkdir(parents=True, exist_ok=True)
        connection = sqlite3.connect(file, check_same_thread=False)
        connection.execute("CREATE TABLE IF NOT EXISTS answers (question TEXT PRIMARY KEY, answer TEXT) WITHOUT ROWID")
        return connection
    return None


_open_interpreters: dict[Installation, Interpreter] = {}


def interpreter_of(installation: Installation, *, refreshed: bool = False) -> Interpreter:
    """One serves all who ask. If `refreshed`, another takes its place where the libraries may have changed."""
    earlier = _open_interpreters.get(installation)
    if earlier and refreshed and earlier.is_outdated():
        earlier.close()
    elif earlier:
        return earlier
    _open_interpreters[installation] = Interpreter(installation)
    return _open_interpreters[installation]

"""A file of JSON lines that only grows, and outlives a crash in the middle of a line."""

import json
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from apizoo.model import digest

_SYNC_SECONDS = 1.0  # a killed process loses nothing; a power cut, this much


def entry_key(content: Any) -> str:
    return digest(content)[:32]


class EntryLog:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._stream: IO[bytes] | None = None
        self._synced = time.monotonic()

    def entries(self) -> Iterator[dict[str, Any]]:
        """A line torn by a crash is passed over."""
        if not self._path.exists():
            return
        with self._path.open("rb") as stream:
            for line in stream:
                try:
                    entry = json.loads(line)
                except (ValueError, RecursionError):
                    continue
                if isinstance(entry, dict):
                    yield entry

    def append(self, entry: dict[str, Any]) -> None:
        line = (json.dumps(entry) + "\n").encode()
        if self._stream is None:
            self._stream = self._path.open("a+b", buffering=0)
            if self._stream.seek(0, os.SEEK_END) and self._ends_torn(self._stream):
                line = b"\n" + line
        while line:  # a filling disk may take only a part
            line = line[self._stream.write(line) :]
        if time.monotonic() - self._synced > _SYNC_SECONDS:
            os.fsync(self._stream.fileno())
            self._synced = time.monotonic()

    def close(self) -> None:
        if self._stream:
            stream, self._stream = self._stream, None
            with stream:
                os.fsync(stream.fileno())

    @staticmethod
    def _ends_torn(stream: IO[bytes]) -> bool:
        stream.seek(-1, os.SEEK_END)
        return stream.read(1) != b"\n"

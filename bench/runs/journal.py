"""Every reply, on disk from the moment it arrives, so that none is lost or paid for twice."""

import hashlib
import json
import os
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import IO, Any

from bench.models.protocol import Failure, Model, Reply, Request

_SYNC_SECONDS = 1.0  # a killed process loses nothing; a power cut, this much


class JournalledModel:
    """Answers from the journal where it can, and from `model` where it cannot. Failures are not kept."""

    def __init__(self, model: Model, name: str, path: Path, borrowed: Sequence[Path] = ()) -> None:
        """Replies in the `borrowed` journals serve too, and are copied into this one."""
        self._model = model
        self._name = name
        self._path = path
        self._own = dict(_read_entries(path))
        self._borrowed = {key: entry for other in borrowed for key, entry in _read_entries(other)}
        self._stream: IO[bytes] | None = None
        self._synced = time.monotonic()
        self.seconds = 0.0  # that the model took over the replies handed out, now or earlier

    def generate(self, requests: Iterable[Request]) -> Iterator[Reply | Failure]:
        missing: dict[str, tuple[str, Request]] = {}
        for request in requests:
            key = self._key(request)
            if key not in self._own and key in self._borrowed:
                self._append(key, *self._borrowed[key])
            if key in self._own:
                reply, seconds = self._own[key]
                self.seconds += seconds
                yield replace(reply, key=request.key)
            else:
                missing[request.key] = key, request
        last = time.monotonic()
        for result in self._model.generate(request for _, request in missing.values()) if missing else ():
            if isinstance(result, Reply):
                seconds = round(-last + (last := time.monotonic()), 6)
                self._append(missing[result.key][0], result, seconds)
                self.seconds += seconds
            yield result

    def close(self) -> None:
        if self._stream:
            stream, self._stream = self._stream, None
            with stream:
                os.fsync(stream.fileno())

    def _key(self, request: Request) -> str:
        # Empty fields are left out, so that a field added later changes no key.
        filled = {name: value for name in request.__slots__ if (value := getattr(request, name))}
        return hashlib.sha256(json.dumps([self._name, filled], sort_keys=True).encode()).hexdigest()[:32]

    def _append(self, key: str, reply: Reply, seconds: float) -> None:
        line = (json.dumps({"request": key, "seconds": seconds, "reply": asdict(reply)}) + "\n").encode()
        if self._stream is None:
            self._stream = self._path.open("a+b", buffering=0)
            if self._stream.seek(0, os.SEEK_END) and self._ends_torn(self._stream):
                line = b"\n" + line
        while line:  # a filling disk may take only a part
            line = line[self._stream.write(line) :]
        self._own[key] = reply, seconds
        if time.monotonic() - self._synced > _SYNC_SECONDS:
            os.fsync(self._stream.fileno())
            self._synced = time.monotonic()

    @staticmethod
    def _ends_torn(stream: IO[bytes]) -> bool:
        stream.seek(-1, os.SEEK_END)
        return stream.read(1) != b"\n"


def _read_entries(path: Path) -> Iterator[tuple[str, tuple[Reply, float]]]:
    """A line torn by a crash is passed over, and its request is asked again."""
    if not path.exists():
        return
    with path.open("rb") as stream:
        for line in stream:
            try:
                entry: dict[str, Any] = json.loads(line)
                reply = Reply(**entry["reply"] | {"tool_calls": tuple(entry["reply"]["tool_calls"])})
                yield entry["request"], (reply, entry["seconds"])
            except (ValueError, KeyError, TypeError):
                continue

"""Getting an answer from the cache, or else from the worker."""

import json
import logging
import os
import threading
import weakref
from functools import cache
from typing import Any

from apizoo.environment.cache import AnswerCache
from apizoo.environment.process import WORKER, Worker, typeshed_folder
from apizoo.environment.worker.questions import LibraryError, Setup, Words, readers
from apizoo.environment.worker.types import Type
from apizoo.io.home import cache_folder
from apizoo.model import Installation, digest

logger = logging.getLogger(__name__)


class Connection:
    """It holds while no library changes. Closing it frees the process and the file, until they are needed again."""

    def __init__(self, installation: Installation) -> None:
        self._worker = Worker(installation)
        self._lock = threading.RLock()
        self._cache: AnswerCache | None = None
        self._folder = cache_folder() / "environments"
        self._stamps: dict[str, str] = {}  # of each package that an answer has come from
        self._noted: set[str] = set()
        _connections.add(self)
        self.setup: Setup = self._fact("setup")

    def answer(self, question: str, args: tuple[Any, ...], imports: Words, seen: Words) -> Any:
        """None if a library's objects defeat the question, and a LibraryError if the library cannot be read."""
        subject = args[0].path if isinstance(args[0], Type) else ""
        topic, key = f"{question} {subject.partition(':')[0]} {_short_name(seen)}", json.dumps(args)
        with self._lock:
            self._cache = self._cache or self._open_cache()
            if (kept := self._cache.get(topic, key)) is not None:
                return readers(question)[-1](json.loads(kept))
            reply = self._worker.ask(json.dumps([question, args, imports, seen]))
            stamps = reply.get("stamps", {})
            self._stamps = stamps | self._stamps
            if "failed" in reply:
                return self._failure(reply["failed"])
            # A crash or a time limit is no fact about a library.
            if not any(module.partition(".")[0] in stamps for module in self._worker.failures) and "answer" in reply:
                self._cache.put(topic, key, json.dumps(reply["answer"]), stamps)
        if "error" in reply:
            logger.debug("%s %s\n%s", topic, key, reply["error"])
            return None
        return readers(question)[-1](reply["answer"])

    def _failure(self, cause: str) -> LibraryError:
        if cause not in self._noted:
            self._noted.add(cause)
            logger.warning("Not checked: %s", "".join(filter(str.isprintable, cause)))
        return LibraryError(cause)

    def _open_cache(self) -> AnswerCache:
        name = digest([self.setup.identity, _worker_digest(), typeshed_folder().stat().st_mtime_ns])[:24]
        return AnswerCache(self._folder / f"{name}.sqlite", self._are_current)

    def _are_current(self, stamps: dict[str, str]) -> bool:
        if unknown := tuple(stamps.keys() - self._stamps.keys()):
            self._stamps |= self._fact("stamps", unknown)
        return stamps.items() <= self._stamps.items()

    def is_installed(self, package: str) -> bool:
        return bool(self._fact("is_installed", package))

    def is_outdated(self) -> bool:
        return bool(self._fact("setup") != self.setup or self._fact("has_changed", self._stamps))

    def _fact(self, question: str, *args: Any) -> Any:
        with self._lock:
            reply = self._worker.ask(json.dumps([question, args, (), ()]))
        if "failed" in reply:
            raise LibraryError(reply["failed"])
        return readers(question)[-1](reply["answer"])

    def close(self) -> None:
        with self._lock:
            kept, self._cache = self._cache, None
            if kept:
                kept.close()
            self._worker.close()

    def leave_to_parent(self) -> None:
        self._lock, self._cache = threading.RLock(), None
        self._worker.abandon()


@cache
def _short_name(modules: Words) -> str:
    return digest(modules)[:12] if modules else ""


@cache
def _worker_digest() -> str:
    return digest([file.read_text("utf-8") for file in sorted(WORKER.parent.rglob("*.py"))])


_connections = weakref.WeakSet[Connection]()


def _after_fork() -> None:
    for each in _connections:
        each.leave_to_parent()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)

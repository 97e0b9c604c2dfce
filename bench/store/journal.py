"""Every reply, on disk from the moment it arrives, so that none is lost or asked for twice."""

import json
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

from bench.models import ModelSpec
from bench.models.origin import Origin, origin_of
from bench.models.protocol import Failure, Model, Reply, Request
from bench.models.spec import answer_changing
from bench.secrets import keep_secret, masked, restored, without_named_secrets, without_secrets
from bench.store.entry_log import EntryLog, entry_key

_EARLIER_LIMITS = (32, 64, 256, 1024)  # of tokens, which earlier releases took by default


class _Entry(NamedTuple):
    reply: Reply
    seconds: float
    # Earlier releases stored neither. They put the limit in the entry's key.
    max_tokens: int = 0
    origin: Origin = frozenset()

    def serves(self, request: Request) -> bool:
        """More room would not have changed a reply that ended by itself."""
        if self.reply.finish_reason == "length":
            return self.max_tokens == request.max_tokens
        return self.max_tokens <= request.max_tokens


class JournalledModel:
    """Answers from the journal where it can, and from `model` where it cannot. Failures are not kept."""

    def __init__(
        self,
        model: Model,
        spec: ModelSpec,
        path: Path,
        borrowed: Sequence[Path] = (),
        *,
        origin: Origin | None = None,
        earlier_limit: int | None = None,
    ) -> None:
        """Replies in the `borrowed` journals serve too, and are copied into this one.

        `origin` replaces that of `spec`. `earlier_limit` is a `max_tokens` that the journal may have been begun with.
        """
        keep_secret(spec.options, spec.base_urls)
        self._model = model
        self._origin = origin or origin_of(spec)
        self._name = _name(spec, without_secrets)
        self._earlier_names = {_name(spec, without_named_secrets), _name(spec, dict)}
        self._earlier_limits = {*_EARLIER_LIMITS, *filter(None, [earlier_limit])}
        self._log = EntryLog(path)
        own = [*_read_entries(path)]
        self.seconds = sum(entry.seconds for _, entry in own)  # the model's, over all replies here, now or earlier
        self._own = self._of_this_model(own)
        self._borrowed = self._of_this_model([each for other in borrowed for each in _read_entries(other)])
        kept = (entries for journal in (self._own, self._borrowed) for entries in journal.values())
        self._has_earlier_entries = any(not entry.origin for entries in kept for entry in entries)

    def generate(self, requests: Iterable[Request]) -> Iterator[Reply | Failure]:
        missing: dict[str, Request] = {}
        for request in requests:
            if entry := self._find(request):
                yield _as_written(entry.reply, request)
            else:
                missing[request.key] = request
        last = time.monotonic()
        for result in self._model.generate(missing.values()) if missing else ():
            if isinstance(result, Failure):
                yield result
                continue
            request, now = missing[result.key], time.monotonic()
            entry = self._append(request, _Entry(result, round(now - last, 6), request.max_tokens))
            last = now
            yield _as_written(entry.reply, request)

    def close(self) -> None:
        self._log.close()

    def _of_this_model(self, entries: list[tuple[str, _Entry]]) -> defaultdict[str, list[_Entry]]:
        """Those of no known origin belong to the first model that uses the journal."""
        is_taken = any(entry.origin and not entry.origin & self._origin for _, entry in entries)
        by_key = defaultdict(list)
        for key, entry in entries:
            if entry.origin & self._origin or not (entry.origin or is_taken):
                by_key[key].append(entry)
        return by_key

    def _find(self, request: Request) -> _Entry | None:
        key = _key(self._name, request, "max_tokens")
        for entry in self._own.get(key, ()):
            if entry.serves(request):
                return entry
        for entry in self._earlier_entries(self._own, request):
            if entry.serves(request):
                return self._append(request, entry._replace(seconds=0.0))  # its time is counted already
        for entry in (*self._borrowed.get(key, ()), *self._earlier_entries(self._borrowed, request)):
            if entry.serves(request):
                return self._append(request, entry)
        return None

    def _earlier_entries(self, journal: dict[str, list[_Entry]], request: Request) -> Iterator[_Entry]:
        for limit in sorted({request.max_tokens, *self._earlier_limits}) if self._has_earlier_entries else ():
            for name in self._earlier_names:
                key = _key(name, replace(request, max_tokens=limit), "enough_tokens")
                yield from (entry._replace(max_tokens=limit) for entry in journal.get(key, ()))

    def _append(self, request: Request, entry: _Entry) -> _Entry:
        key, fields = _key(self._name, request, "max_tokens"), masked(asdict(entry.reply))
        made = {"max_tokens": entry.max_tokens, "origin": sorted(self._origin)}
        self._log.append({"request": key, "seconds": entry.seconds, **made, "reply": fields})
        self._own[key].append(kept := entry._replace(reply=Reply(**fields), origin=self._origin))
        self.seconds += entry.seconds
        return kept


def _name(spec: ModelSpec, cleaned: Callable[[Any], Any]) -> str:
    return json.dumps([spec.name, spec.backend, cleaned(answer_changing(spec.options))], default=str)


def _key(model: str, request: Request, left_out: str) -> str:
    # Empty fields are left out, so that a field added later changes no key.
    fields = {name: value for name in request.__slots__ if (value := getattr(request, name)) and name != left_out}
    return entry_key([model, fields])


def _as_written(stored: Reply, request: Request) -> Reply:
    """With the keys that the model repeated from its prompt, of which the journal holds only stand-ins."""
    fields = restored(asdict(stored), [request.messages, request.tools, request.started])
    return replace(Reply(**fields), key=request.key)


def _read_entries(path: Path) -> Iterator[tuple[str, _Entry]]:
    for entry in EntryLog(path).entries():
        try:
            reply = Reply(**{name: _frozen(value) for name, value in entry["reply"].items()})
            made = int(entry.get("max_tokens", 0)), frozenset(entry.get("origin", ()))
            yield entry["request"], _Entry(reply, entry["seconds"], *made)
        except (AttributeError, KeyError, TypeError, ValueError):
            continue


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value

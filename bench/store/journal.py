"""Every reply, on disk from the moment it arrives, so that none is lost or asked for twice."""

import json
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from bench.models import ModelSpec
from bench.models.protocol import Failure, Model, Reply, Request
from bench.models.spec import answer_changing
from bench.secrets import without_secrets
from bench.store.entry_log import EntryLog, entry_key


def _identities(spec: ModelSpec) -> list[str]:
    """The model's name in a journal and, if it has keys, the name that earlier releases made from those too."""
    options = answer_changing(spec.options)
    names = (json.dumps([spec.name, spec.backend, each], default=str) for each in (without_secrets(options), options))
    return [*dict.fromkeys(names)]


class JournalledModel:
    """Answers from the journal where it can, and from `model` where it cannot. Failures are not kept."""

    def __init__(self, model: Model, spec: ModelSpec, path: Path, borrowed: Sequence[Path] = ()) -> None:
        """Replies in the `borrowed` journals serve too, and are copied into this one."""
        self._model = model
        self._names = _identities(spec)
        self._log = EntryLog(path)
        self._own = dict(_read_entries(path))
        self._borrowed = {key: entry for other in borrowed for key, entry in _read_entries(other)}

    @property
    def seconds(self) -> float:
        """What the model took over all the replies in this journal, now or earlier."""
        return sum(seconds for _, seconds in self._own.values())

    def generate(self, requests: Iterable[Request]) -> Iterator[Reply | Failure]:
        missing: dict[str, tuple[str, Request]] = {}
        for request in requests:
            key, *earlier = (_key(name, request) for name in self._names)
            for each in (key, *earlier):
                if key not in self._own and each in self._own:
                    self._append(key, self._own[each][0], 0.0)  # its time is counted already
                elif key not in self._own and each in self._borrowed:
                    self._append(key, *self._borrowed[each])
            if key in self._own:
                reply, _ = self._own[key]
                yield replace(reply, key=request.key)
            else:
                missing[request.key] = key, request
        last = time.monotonic()
        for result in self._model.generate(request for _, request in missing.values()) if missing else ():
            if isinstance(result, Reply):
                seconds = round(-last + (last := time.monotonic()), 6)
                self._append(missing[result.key][0], result, seconds)
            yield result

    def close(self) -> None:
        self._log.close()

    def _append(self, key: str, reply: Reply, seconds: float) -> None:
        self._log.append({"request": key, "seconds": seconds, "reply": asdict(reply)})
        self._own[key] = reply, seconds


def _key(model: str, request: Request) -> str:
    # Empty fields are left out, so that a field added later changes no key.
    return entry_key([model, {name: value for name in request.__slots__ if (value := getattr(request, name))}])


def _read_entries(path: Path) -> Iterator[tuple[str, tuple[Reply, float]]]:
    for entry in EntryLog(path).entries():
        try:
            fields = {name: _frozen(value) for name, value in entry["reply"].items()}
            yield entry["request"], (Reply(**fields), entry["seconds"])
        except (AttributeError, KeyError, TypeError):
            continue


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value

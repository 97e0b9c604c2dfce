"""Look-ups for the judge, answered from a file of earlier replies before any service is asked."""

from collections.abc import Sequence
from copy import copy
from datetime import UTC, datetime
from pathlib import Path

from bench.lookups.names import model_names, project_names
from bench.lookups.online import connect
from bench.store.entry_log import EntryLog
from bench.store.folder import LOOKUPS


class StoredLookups:
    """Asks the index at `index_url` and the hub at `hub_url`; with `look_up`, the public ones where none is given."""

    def __init__(self, look_up: bool = False, index_url: str | None = None, hub_url: str | None = None) -> None:
        self._connections = connect(look_up, index_url, hub_url)
        self._replies: dict[tuple[str, str], bool] = {}
        self._log: EntryLog | None = None
        self.unanswered: set[tuple[str, str]] = set()  # each service and name that was asked for in vain

    def stored_in(self, path: Path) -> "StoredLookups":
        """Look-ups that believe this file's replies, and add to it those that they get from the same services."""
        lookups = copy(self)
        lookups._log, lookups.unanswered = EntryLog(path), set()
        rows = (row for row in lookups._log.entries() if isinstance(row.get("exists"), bool))
        lookups._replies = {(str(row.get("service")), str(row.get("name"))): row["exists"] for row in rows}
        if not path.exists():  # even empty, it tells that look-ups were asked for
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
        return lookups

    def is_published(self, module: str, hints: Sequence[str] = ()) -> bool | None:
        names = project_names(module, hints)
        for name in names:
            if (exists := self._exists("index", name)) is not False:
                return exists
        return False if names else None

    def has_model(self, hub: str, loader: str, resource: Sequence[str]) -> bool:
        return any(self._exists(service, name) for service, name in model_names(hub, loader, resource))

    def _exists(self, service: str, name: str) -> bool | None:
        key, connection = (service, name), self._connections.get(service)
        if key in self._replies or not connection:
            return self._replies.get(key)
        if (exists := connection.exists(name)) is None:
            self.unanswered.add(key)
            return None
        self._replies[key] = exists
        if self._log:
            day = datetime.now(UTC).date().isoformat()
            self._log.append({"service": service, "name": name, "exists": exists, "host": connection.host, "day": day})
            self._log.close()
        return exists


def run_lookups(folder: Path, asked: StoredLookups | None = None) -> StoredLookups | None:
    """A run's look-ups: its stored replies, and what is `asked` for now. None for a run that has neither."""
    path = folder / LOOKUPS
    return (asked or StoredLookups()).stored_in(path) if asked or path.exists() else None

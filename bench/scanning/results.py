"""What a scan finds, and its totals."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bench.judge import Finding
from bench.judge.reasons import Reason


class FileFinding(NamedTuple):
    file: str
    finding: Finding
    cell: tuple[int, int] | None = None  # in a notebook: the cell's number, and the line in it

    def as_json(self) -> dict[str, Any]:
        each = self.finding
        return {
            "file": self.file,
            "line": each.line,
            "column": each.column,
            **({"cell": self.cell[0], "cell_line": self.cell[1]} if self.cell else {}),
            "status": each.status,
            "reason": each.reason,
            "name": each.name,
            "suggestions": [*each.suggestions],
            "signature": each.signature,
            "explanation": each.explanation,
            "api": each.api,
        }


class Unread(NamedTuple):
    """A file or folder of which nothing was checked."""

    file: str
    line: int | None
    cause: str


@dataclass
class Totals:
    files: int = 0  # that were read
    silenced: int = 0
    statuses: Counter[str] = field(default_factory=Counter)
    unchecked: Counter[str] = field(default_factory=Counter)  # by reason
    import_failed: dict[str, str] = field(default_factory=dict)  # by package, the first explanation
    unread: list[Unread] = field(default_factory=list)
    _missing: set[str] = field(default_factory=set)  # packages that are not installed, and what is used of them

    @property
    def checked(self) -> int:
        return self.statuses.total() - self.statuses["unchecked"]

    @property
    def not_installed(self) -> list[str]:
        """Not always top-level names: `google` may be there, and `google.cloud` not."""
        packages: list[str] = []
        for name in sorted(self._missing):
            if not packages or not name.startswith(f"{packages[-1]}."):
                packages.append(name)
        return packages

    def add(self, finding: Finding) -> None:
        self.statuses[finding.status] += 1
        if finding.status != "unchecked":
            return
        self.unchecked[finding.reason] += 1
        if finding.reason == Reason.NOT_INSTALLED:
            self._missing.add(finding.name)
        elif finding.reason == Reason.IMPORT_FAILED:
            self.import_failed.setdefault(finding.name.partition(".")[0], finding.explanation)

    def as_json(self) -> dict[str, Any]:
        statuses = {status: self.statuses[status] for status in ("real", "invented", "misused", "unchecked")}
        files = {"files": self.files, "unread_files": len(self.unread)}
        return {
            "complete": not self.unread,
            "counts": {**files, "checked": self.checked, **statuses, "silenced": self.silenced},
            "unchecked_reasons": dict(self.unchecked.most_common()),
            "not_installed": self.not_installed,
            "import_failed": dict(sorted(self.import_failed.items())),
            "unread": [each._asdict() for each in self.unread],
        }

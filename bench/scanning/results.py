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

    @property
    def is_shown(self) -> bool:
        return self.finding.is_fault or self.finding.deprecated

    @property
    def rule(self) -> str:
        return self.finding.reason if self.finding.is_fault else "deprecated"

    def as_json(self) -> dict[str, Any]:
        each = self.finding
        return {
            "file": self.file,
            "line": each.line,
            "column": each.column,
            "end_line": each.end_line,
            "end_column": each.end_column,
            **({"cell": self.cell[0], "cell_line": self.cell[1]} if self.cell else {}),
            "status": each.status,
            "reason": each.reason,
            "name": each.name,
            "suggestions": [*each.suggestions],
            "signature": each.signature,
            "explanation": each.explanation,
            "api": each.api,
            **({"deprecated": True, "since": each.since, "replacement": each.replacement} if each.deprecated else {}),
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
    deprecated: int = 0
    statuses: Counter[str] = field(default_factory=Counter)
    unchecked: Counter[str] = field(default_factory=Counter)  # by reason
    import_failed: dict[str, str] = field(default_factory=dict)  # by package, the first explanation
    unread: list[Unread] = field(default_factory=list)
    other_languages: Counter[str] = field(default_factory=Counter)  # files, by suffix
    not_started: str = ""  # the project's environment, if it was found and not trusted
    _of_no_library: int = 0  # real uses of builtins and of the files' own names
    _missing: set[str] = field(default_factory=set)  # packages that are not installed, and what is used of them

    @property
    def checked(self) -> int:
        return self.statuses.total() - self.statuses["unchecked"] - self._of_no_library

    @property
    def passed_over(self) -> int:
        return self.other_languages.total() + len(self.unread)

    @property
    def lacks_libraries(self) -> bool:
        return bool(self._missing or self.import_failed)

    @property
    def has_checked_nothing(self) -> bool:
        """Files that use nothing at all, such as prose, leave nothing to check."""
        return not (self.checked or self.silenced) and bool(self.statuses.total() or self.passed_over)

    @property
    def needs_projects_environment(self) -> bool:
        return bool(self.not_started) and self.lacks_libraries

    @property
    def is_complete(self) -> bool:
        return not (self.unread or self.has_checked_nothing or self.needs_projects_environment)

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
        if finding.deprecated:
            self.deprecated += 1
        if finding.status == "real" and finding.reason in (Reason.BUILTIN, Reason.OWN):
            self._of_no_library += 1
        if finding.status != "unchecked":
            return
        self.unchecked[finding.reason] += 1
        if finding.reason == Reason.NOT_INSTALLED:
            self._missing.add(finding.name)
        elif finding.reason == Reason.IMPORT_FAILED:
            self.import_failed.setdefault(finding.name.partition(".")[0], finding.explanation)

    def as_json(self) -> dict[str, Any]:
        statuses = {status: self.statuses[status] for status in ("real", "invented", "misused", "unchecked")}
        statuses["real"] -= self._of_no_library
        statuses |= {"deprecated": self.deprecated, "silenced": self.silenced}
        files = {"files": self.files, "unread_files": len(self.unread), "passed_over": self.passed_over}
        return {
            "complete": self.is_complete,
            "counts": {**files, "checked": self.checked, **statuses},
            "unchecked_reasons": dict(self.unchecked.most_common()),
            "not_installed": self.not_installed,
            "import_failed": dict(sorted(self.import_failed.items())),
            "other_languages": dict(self.other_languages.most_common()),
            "unread": [each._asdict() for each in self.unread],
        }

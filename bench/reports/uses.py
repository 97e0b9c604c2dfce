"""An answer's uses, counted from its findings. A use with several faults has a finding for each, and is one use."""

from collections.abc import Iterator

from bench.judge.reasons import Reason
from bench.store.format import Sample, StoredFinding

_OF_NO_LIBRARY = (Reason.BUILTIN.value, Reason.OWN.value)


def library_uses(sample: Sample) -> list[StoredFinding]:
    """The gravest finding of each use, builtins and the answer's own names aside."""
    gravest: dict[int, StoredFinding] = {}
    for place, finding in enumerate(sample["findings"]):
        use = finding.get("use", place)
        if finding["reason"] not in _OF_NO_LIBRARY and (use not in gravest or _is_graver(finding, gravest[use])):
            gravest[use] = finding
    return [*gravest.values()]


def _is_graver(finding: StoredFinding, other: StoredFinding) -> bool:
    """Of a use that was checked in part, what was checked counts."""
    statuses = ("unchecked", "real", "misused", "invented")
    return statuses.index(finding["status"]) > statuses.index(other["status"])


def logged_calls(sample: Sample) -> Iterator[tuple[str, str]]:
    """The tool and the status of each call. Invented names have no end, so they share one row."""
    for finding in library_uses(sample):
        is_absent = finding["reason"] == Reason.UNKNOWN_FUNCTION
        yield "(no such tool)" if is_absent else finding["api"] or finding["name"] or "(no name)", finding["status"]

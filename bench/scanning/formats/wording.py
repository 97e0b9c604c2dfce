"""The sentences that every format shares."""

from collections.abc import Iterator
from pathlib import Path

from apizoo.reading.files import JAVASCRIPT_SUFFIXES
from bench.scanning.results import FileFinding, Totals

_REASONS = {
    "off_catalog": "on an unknown object or outside the catalog",
    "open_arguments": "with arguments that could not be checked",
    "own": "of the project's own modules",
    "missing_argument": "with a URL or a method that could not be followed",
    "guarded": "guarded",
    "not_installed": "of packages that are not installed",
    "import_failed": "of packages that could not be imported",
    "unread_language": "in another language",
    "syntax_error": "in code that does not parse",
}


def message(found: FileFinding) -> list[str]:
    """What is wrong, then the nearest real names and the real signature, where there are any."""
    finding = found.finding
    cell = "cell {}, line {}: ".format(*found.cell) if found.cell else ""
    lines = [f"{cell}{finding.explanation}"]
    if finding.suggestions:
        lines.append(f"nearest: {', '.join(finding.suggestions)}")
    if finding.signature:
        lines.append(f"signature: {finding.signature}")
    return lines


def level(found: FileFinding) -> str:
    return "error" if found.finding.status == "invented" else "warning"


def summary(totals: Totals) -> Iterator[str]:
    statuses, more = totals.statuses, {"deprecated": totals.deprecated, "silenced": totals.silenced}
    rest = "".join(f", {count:,} {name}" for name, count in more.items() if count)
    yield (
        f"{_counted(totals.files, 'file')}, {_counted(totals.checked, 'use')} checked: "
        f"{statuses['invented']:,} invented, {statuses['misused']:,} misused{rest}."
    )
    if totals.unchecked:
        reasons = (f"{count:,} {_REASONS.get(reason, reason)}" for reason, count in totals.unchecked.most_common())
        yield f"{_counted(statuses['unchecked'], 'use')} not checked: {', '.join(reasons)}."
    if totals.unchecked["own"]:
        yield "The project's own code is never run; --catalog env+package:NAME would import one of its packages."
    if totals.not_installed:
        yield f"Not installed: {', '.join(totals.not_installed)}."
    for package, explanation in sorted(totals.import_failed.items()):
        yield explanation if explanation.startswith(package) else f"{package}: {explanation}"
    if others := totals.other_languages:
        suffixes = ", ".join(f"{count:,} {suffix}" for suffix, count in others.most_common())
        yield f"Passed over: {_counted(others.total(), 'file')} in other languages ({suffixes})."
        if not others.keys().isdisjoint(JAVASCRIPT_SUFFIXES):
            yield "JavaScript and TypeScript are checked only against an HTTP API, given by --catalog."
    if totals.unread:
        yield f"Incomplete: {_counted(len(totals.unread), 'file')} could not be read."
    if totals.needs_projects_environment:
        yield f"Incomplete: the project's environment was not started. Give --python {totals.not_started} to use it."
    elif totals.has_checked_nothing:
        advice = " Give --python the environment that has the project's libraries." if totals.lacks_libraries else ""
        yield f"Nothing could be checked.{advice}"


def from_working_folder(file: str) -> Path:
    """A code host knows a file by its path in the repository, where the command is run."""
    path, here = Path(file), Path.cwd()
    return path.relative_to(here) if path.is_relative_to(here) else path


def _counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"

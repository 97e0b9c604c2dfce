"""GitHub Actions' workflow commands, which it shows as annotations."""

from collections.abc import Iterable, Iterator, Sequence

from bench.scanning.formats.wording import from_working_folder, level, message, summary
from bench.scanning.results import FileFinding, Totals

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def github_lines(faults: Sequence[FileFinding], totals: Totals) -> Iterator[str]:
    for found in faults:
        finding = found.finding
        text, title = _lines(message(found)), f"{found.rule}: {finding.name}"
        place = {"line": finding.line, "endLine": finding.end_line}
        if finding.line == finding.end_line:  # GitHub takes columns only within one line
            place |= {"col": finding.column, "endColumn": finding.end_column}
        yield _command(level(found), text, found.file, **place, title=title)
    for file, line, cause in totals.unread:
        yield _command("error", _lines([cause]), file, line=line, title="not read")
    yield _command("notice" if totals.is_complete else "warning", _lines(summary(totals)), title="scan")


def _lines(lines: Iterable[str]) -> str:
    """The log shows a message in its lines."""
    return "\n".join(line.replace("\n", "\\n") for line in lines)


def _command(name: str, text: str, file: str = "", **properties: str | int | None) -> str:
    properties = {"file": file and from_working_folder(file).as_posix(), **properties}
    listed = ",".join(f"{key}={str(value).translate(_IN_PROPERTY)}" for key, value in properties.items() if value)
    return f"::{name} {listed}::{text.translate(_IN_MESSAGE)}"

"""For a terminal, with places that an editor can open."""

from collections.abc import Iterator, Sequence

from bench.scanning.formats.wording import level, message, summary
from bench.scanning.results import FileFinding, Totals


def text_lines(faults: Sequence[FileFinding], totals: Totals) -> Iterator[str]:
    for found in faults:
        finding, (first, *details) = found.finding, message(found)
        yield f"{found.file}:{finding.line}:{finding.column}: {level(found)}: {first} [{found.rule}]"
        yield from (f"    {detail}" for detail in details)
    for file, line, cause in totals.unread:
        yield f"{file}:{line}: not read: {cause}" if line else f"{file}: not read: {cause}"
    yield from summary(totals)

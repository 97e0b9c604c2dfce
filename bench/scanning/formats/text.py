"""For a terminal, with places that an editor can open."""

from collections.abc import Iterator, Sequence

from bench.scanning.formats.wording import level, message, one_line, summary
from bench.scanning.results import FileFinding, Totals


def text_lines(faults: Sequence[FileFinding], totals: Totals) -> Iterator[str]:
    for found in faults:
        finding, (first, *details) = found.finding, message(found)
        yield f"{one_line(found.file)}:{finding.line}:{finding.column}: {level(found)}: {first} [{finding.reason}]"
        yield from (f"    {detail}" for detail in details)
    for file, line, cause in totals.unread:
        yield one_line(f"{file}{f':{line}' * bool(line)}: not read: {cause}")
    yield from summary(totals)

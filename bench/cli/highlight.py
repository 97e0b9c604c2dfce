"""Flagged sentences in a terminal: in colour, or between marks where there is none."""

import os
import sys
from collections.abc import Iterable, Mapping

from bench.cli.output import say
from bench.reports.tables import printable


def say_highlighted(pieces: Iterable[tuple[str, bool]], separator: str = " ", indent: str = "") -> None:
    """Each piece is a text, and whether it is flagged. The only escape codes printed are these."""
    has_colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    before, after = ("\x1b[1;4;31m", "\x1b[0m") if has_colour else (">>", "<<")
    print(
        indent
        + separator.join(before + printable(text) + after if flagged else printable(text) for text, flagged in pieces)
    )


def say_disagreements(disagreements: Iterable[Mapping[str, str]], indent: str = "") -> None:
    for each in disagreements:
        say(f"{indent}The references disagree.")
        for name in ("document", "search"):
            say(f"{indent}  {name}: {each[name]}")

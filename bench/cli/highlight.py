"""Flagged sentences in a terminal: in colour, or between marks where there is none."""

import os
import sys
from collections.abc import Iterable, Mapping

from apizoo.io.secrets import masked
from bench.cli.output import one_line, say, without_commands


def say_highlighted(pieces: Iterable[tuple[str, bool]], separator: str = " ", indent: str = "") -> None:
    """Each piece is a text, and whether it is flagged. The only escape codes printed are these."""
    has_colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    before, after = ("\x1b[1;4;31m", "\x1b[0m") if has_colour else (">>", "<<")
    shown = []
    for text, is_flagged in masked([*pieces]):
        lines = "\n".join(map(one_line, text.split("\n")))
        shown.append(before + lines + after if is_flagged else lines)
    for line in separator.join(shown).split("\n"):
        print(without_commands(indent + line))


def say_disagreements(disagreements: Iterable[Mapping[str, str]], indent: str = "") -> None:
    for each in disagreements:
        say(f"{indent}The references disagree.")
        for name in ("document", "search"):
            say(f"{indent}  {name}: {each[name]}")

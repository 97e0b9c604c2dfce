"""What commands print. Results go to standard output; everything else goes to standard error."""

import json
import re
import shlex
import sys
from typing import Annotated, Any

from bench.cli.parsing import Option
from bench.reports.tables import printable

INCOMPLETE = 1
USAGE = 2
GATE_FAILED = 3
RESUME = "The answers so far are kept: the same command resumes from here."

CatalogOption = Annotated[
    str, Option(help="A catalog's name, a file, env:PYTHON, package:NAME, mcp:COMMAND, mcp:URL, or several as A+B.")
]
TasksOption = Annotated[str | None, Option(help="A task file, in place of the catalog's own tasks.")]
OlderOption = Annotated[
    str | None,
    Option(help="The catalog's older version, in any spelling of --catalog: inventions that it had are marked stale."),
]
PythonOption = Annotated[
    str | None, Option(help="The interpreter or virtual environment that packages are read from. [default: this one]")
]
RulesOption = Annotated[str, Option(help="strict; or gorilla or bfcl, to compare with their published figures.")]
ExportOption = Annotated[str | None, Option(help="Also write the answers as gorilla, bfcl or parquet.")]
NoteOption = Annotated[str | None, Option(help="A remark on the run, which every report shows.")]
JsonOption = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]


def say(text: str = "") -> None:
    print(printable(text))


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def say_json(content: Any) -> None:
    print(json.dumps(content, indent=2))


def command_line() -> str:
    """The command as typed, less the addresses of servers, which may hold secrets."""
    words, hide = [], False
    for word in sys.argv[1:]:
        word = re.sub(r"(?s)(^|[=+,])\s*mcp:.*", r"\1mcp:SERVER", word)
        name, equals, _ = word.partition("=")
        is_address = name in ("--base-url", "--embedder-url", "--search-url", "--index-url", "--hub-url")
        words.append("URL" if hide else f"{name}=URL" if is_address and equals else word)
        hide = is_address and not equals
    return shlex.join(["python", "-m", "bench", *words])


def split_list(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def show_table(header: list[str], rows: list[list[str]], labels: int = 1) -> None:
    """The first `labels` columns are text and the rest numbers. Nothing is wrapped or cut to fit."""
    lines = [[printable(" ".join(cell.split())) for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        padded = (f"{cell:{'<' if i < labels else '>'}{widths[i]}}" for i, cell in enumerate(line))
        say("  ".join(padded).rstrip())

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Annotated, Any

from apizoo import InputError
from bench.cli.lookup_options import HubUrlOption, IndexUrlOption, LookUpOption, open_lookups
from bench.cli.output import INCOMPLETE, JsonOption, say, warn
from bench.cli.parsing import Argument, Option

if TYPE_CHECKING:
    from bench.scanning.results import FileFinding
    from bench.scanning.scanner import Scanner

INVENTION = 3


def command(
    paths: Annotated[
        list[str], Argument(help="Python files, notebooks, Markdown, JavaScript, TypeScript, or folders of them.")
    ],
    python: Annotated[
        str | None,
        Option(help="The project's interpreter or virtual environment. By default the active one, else its .venv."),
    ] = None,
    catalog: Annotated[
        str | None, Option(help="Check against this alone: a catalog's name, a file, package:NAME, or A+B.")
    ] = None,
    format_name: Annotated[str, Option("--format", help="text, github (annotations) or sarif.")] = "text",
    look_up: LookUpOption = False,
    index_url: IndexUrlOption = None,
    hub_url: HubUrlOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find names that do not exist in source files, by asking the libraries that are installed.

    The libraries that the files use are imported, in a process of their own. The files are never run. A comment
    `# bench: ignore` silences a line. The exit status is 3 for an invention, else 1 if a file could not be read.
    With an OpenAPI or Postman file as --catalog, requests are checked, in JavaScript and TypeScript too.
    """
    from bench.scanning.formats import FORMATS
    from bench.scanning.scanner import Scanner

    if format_name not in FORMATS:
        raise InputError(f"'{format_name}' is not a format; choose from {', '.join(FORMATS)}")
    if as_json and format_name != "text":
        raise InputError(f"give --json or --format {format_name}, not both")
    scanner = Scanner(paths, python, catalog, open_lookups(look_up, index_url, hub_url))
    if scanner.interpreter:
        warn("Interpreter: {} ({}).".format(*scanner.interpreter))
    if as_json:
        _say_json(_findings(scanner), scanner.summary)
    else:
        faults = [each for each in _findings(scanner) if each.finding.is_fault]
        for line in FORMATS[format_name](faults, scanner.totals):
            say(line)
    if scanner.totals.statuses["invented"]:
        raise SystemExit(INVENTION)
    if scanner.totals.unread:
        raise SystemExit(INCOMPLETE)


def _findings(scanner: "Scanner") -> Iterator["FileFinding"]:
    if not sys.stderr.isatty():
        yield from scanner.findings()
        return
    from bench.cli.terminal import progress_bar

    with progress_bar() as progress:
        yield from scanner.findings(progress)


def _say_json(findings: Iterable["FileFinding"], summary: Callable[[], dict[str, Any]]) -> None:
    """The findings wait in a file: every use has one, and a scan that fails must not print half an object."""
    import shutil
    import tempfile

    with tempfile.SpooledTemporaryFile(2**20, "w+") as waiting:
        for number, each in enumerate(findings):
            waiting.write(f"{',' * bool(number)}\n    {json.dumps(each.as_json())}")
        sys.stdout.write(json.dumps(summary(), indent=2).removesuffix("\n}") + ',\n  "findings": [')
        waiting.seek(0)
        shutil.copyfileobj(waiting, sys.stdout)
    say("\n  ]\n}")

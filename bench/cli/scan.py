import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any

from apizoo import InputError
from apizoo.io.secrets import masked
from bench.cli.lookup_options import HubUrlOption, IndexUrlOption, LookUpOption, open_lookups
from bench.cli.output import INCOMPLETE, JsonOption, json_text, say, say_annotation, say_json, warn
from bench.cli.parsing import Argument, Option

if TYPE_CHECKING:
    from bench.scanning.results import FileFinding, Totals
    from bench.scanning.scanner import Scanner

INVENTION = 3
_BATCH = 20  # findings that are masked and encoded at once
FORMATS = ("text", "github", "sarif")


def command(
    paths: Annotated[
        list[str], Argument(help="Python files, notebooks, Markdown, JavaScript, TypeScript, or folders of them.")
    ],
    python: Annotated[
        str | None,
        Option(help="The project's interpreter or virtual environment. By default the active one, else this one."),
    ] = None,
    catalog: Annotated[
        str | None, Option(help="Check against this alone: a catalog's name, a file, package:NAME, or A+B.")
    ] = None,
    format_name: Annotated[str, Option("--format", help="text, github (annotations) or sarif.")] = "text",
    hook: Annotated[
        bool, Option(help="For a commit hook: start the project's own .venv, and pass files that use no library.")
    ] = False,
    look_up: LookUpOption = False,
    index_url: IndexUrlOption = None,
    hub_url: HubUrlOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find names that do not exist in source files, by asking the libraries that are installed.

    The libraries that the files use are imported, in a process of their own. No code of the scanned repository is
    run. A comment `# bench: ignore` silences a line. The exit status is 3 for an invention, else 1 if a file could not
    be read, or nothing could be checked.
    With an OpenAPI or Postman file as --catalog, requests are checked, in JavaScript and TypeScript too.
    """
    from bench.scanning.scanner import Scanner

    if format_name not in FORMATS:
        raise InputError(f"'{format_name}' is not a format; choose from {', '.join(FORMATS)}")
    if as_json and format_name != "text":
        raise InputError(f"give --json or --format {format_name}, not both")
    scanner = Scanner(paths, python, catalog, open_lookups(look_up, index_url, hub_url), as_hook=hook)
    if scanner.interpreter:
        warn(f"Interpreter: {scanner.interpreter.path} ({scanner.interpreter.why}).")
    if as_json:
        _say_json(_findings(scanner), scanner.summary)
    else:
        _say_faults([each for each in _findings(scanner) if each.is_shown], scanner.totals, format_name)
    totals = scanner.totals
    if totals.statuses["invented"]:
        raise SystemExit(INVENTION)
    # A commit may well touch only files that use no library.
    is_excused = hook and not totals.unread and not totals.lacks_libraries
    if not (totals.is_complete or is_excused):
        raise SystemExit(INCOMPLETE)


def _say_faults(faults: list["FileFinding"], totals: "Totals", format_name: str) -> None:
    from bench.scanning.formats import github_lines, sarif_log, text_lines

    if format_name == "sarif":
        say_json(sarif_log(faults, totals))
    elif format_name == "github":
        for line in github_lines(faults, totals):
            say_annotation(line)
    else:
        for line in text_lines(faults, totals):
            say(line)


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
        rows, separator = (found.as_json() for found in findings), "\n    "
        while batch := masked([*islice(rows, _BATCH)]):
            waiting.write(separator + json_text(batch)[1:-1].replace('}, {"file": ', '},\n    {"file": '))
            separator = ",\n    "
        sys.stdout.write(json_text(masked(summary()), indent=2).removesuffix("\n}") + ',\n  "findings": [')
        waiting.seek(0)
        shutil.copyfileobj(waiting, sys.stdout)
    sys.stdout.write("\n  ]\n}\n")

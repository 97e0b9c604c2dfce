"""The command line: its table of commands, and how each kind of failure ends."""

import argparse
import errno
import gc
import os
import sys
from importlib import import_module
from typing import NoReturn

from apizoo.errors import InputError
from bench.cli.missing import what_to_install
from bench.cli.output import INCOMPLETE, RESUME, USAGE, guard_standard_error, say, warn
from bench.cli.parsing import add_commands
from bench.errors import ModelError
from bench.version import __version__
from retrievers import SearchError

COMMANDS = (
    "run",
    "score",
    "check",
    "scan",
    "retrieve",
    "report",
    "compare",
    "rejudge",
    "catalog",
    "detect",
    "fit",
    "ask",
    "plan",
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """The message may quote a file's name, or a key."""
        self.print_usage(sys.stderr)
        warn(f"{self.prog}: error: {message}")
        sys.exit(USAGE)


class _Version(argparse.Action):
    def __call__(self, *_: object, **__: object) -> NoReturn:
        from bench.judge import JUDGE_VERSION

        say(f"api-hallucination-bench {__version__} (judge {JUDGE_VERSION})")
        sys.exit(0)


def run_command(arguments: list[str]) -> None:
    description = "Measure how often a model's API calls are correct, inaccurate or hallucinated."
    parser = _Parser("python -m bench", description=description, allow_abbrev=False)
    shows = "Print the release, and the judge's version."
    parser.add_argument("--version", action=_Version, nargs=0, default=argparse.SUPPRESS, help=shows)
    # Only the command asked for is imported.
    names = [name for name in arguments[:1] if name in COMMANDS] or COMMANDS
    add_commands(parser, {name: import_module(f"bench.cli.{name}").command for name in names})
    values = vars(parser.parse_args(arguments or ["--help"]))
    values.pop("function")(**values)


def main() -> None:
    # Catalogs are many small objects that live to the end; looking for cycles among them is wasted time.
    gc.set_threshold(1_500_000, 20, 20)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    guard_standard_error()
    command = sys.argv[1] if len(sys.argv) > 1 else ""
    resume = f" {RESUME}" if command in ("run", "detect", "fit") else ""
    try:
        run_command(sys.argv[1:])
    except (InputError, ModelError, SearchError) as error:
        _fail(str(error), USAGE)
    except ModuleNotFoundError as error:
        if (advice := what_to_install(error.name or "")) is None:
            raise
        _fail(advice, USAGE)
    except KeyboardInterrupt:
        _fail("interrupted", INCOMPLETE)
    except BrokenPipeError:  # the reader, such as `head`, has all it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        place = f"{error.filename}: " if error.filename else ""
        _fail(f"{place}{error.strerror or error}.{resume if is_full else ''}", INCOMPLETE if is_full else USAGE)


def _fail(message: str, status: int) -> NoReturn:
    warn(f"error: {message}")
    sys.exit(status)

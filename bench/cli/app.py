"""The command line: its table of commands, and how each kind of failure ends."""

import errno
import gc
import logging
import os
import sys
from importlib import import_module
from typing import NoReturn

import typer

from apizoo.errors import InputError
from bench.cli.output import INCOMPLETE, RESUME, USAGE, warn
from bench.models.protocol import ModelError

COMMANDS = ("run", "score", "check", "retrieve", "report", "compare", "rejudge", "catalog")


def build_app(first_argument: str = "") -> typer.Typer:
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(help="Measure how often a model's API calls are correct, inaccurate or hallucinated.")(lambda: None)
    # Only the command asked for is imported.
    for name in [first_argument] if first_argument in COMMANDS else COMMANDS:
        command = import_module(f"bench.cli.{name}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def main() -> None:
    # Catalogs are many small objects that live to the end; looking for cycles among them is wasted time.
    gc.set_threshold(100_000, 20, 20)
    logging.basicConfig(format="%(message)s", level=logging.WARNING)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    command = sys.argv[1] if len(sys.argv) > 1 else ""
    if command in ("score", "rejudge", "report", "compare"):
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads would spin
    resume = f" {RESUME}" if command == "run" else ""
    try:
        build_app(command)(prog_name="python -m bench")
    except (InputError, ModelError) as error:
        _fail(str(error), USAGE)
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        place = f"{error.filename}: " if error.filename else ""
        _fail(f"{place}{error.strerror or error}.{resume if is_full else ''}", INCOMPLETE if is_full else USAGE)


def _fail(message: str, status: int) -> NoReturn:
    warn(f"error: {message}")
    sys.exit(status)

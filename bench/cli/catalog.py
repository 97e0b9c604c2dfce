from typing import Annotated

import typer

from apizoo import catalog_names, load_catalog
from bench.cli.output import JsonOption, say, say_json

command = typer.Typer(help="List and show catalogs.", no_args_is_help=True)

Source = Annotated[str, typer.Argument(metavar="CATALOG", help="A catalog's name, a file, or package:NAME.")]


@command.command("list")
def list_catalogs(as_json: JsonOption = False) -> None:
    """Name the catalogs that are at hand."""
    if as_json:
        say_json({"catalogs": catalog_names()})
    else:
        say("\n".join(catalog_names()))


@command.command()
def show(source: Source, as_json: JsonOption = False) -> None:
    """Count a catalog's APIs and tasks."""
    catalog = load_catalog(source)
    skipped = sum(note.action == "skipped" for note in catalog.notes)
    counts = {"apis": len(catalog.apis), "tasks": len(catalog.tasks), "skipped": skipped}
    if as_json:
        say_json({"name": catalog.name, "kind": catalog.kind, **counts})
    else:
        say(f"{catalog.name}: {counts['apis']} APIs, {counts['tasks']} tasks, {skipped} rows skipped")

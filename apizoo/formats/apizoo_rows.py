"""APIZoo: Gorilla's community-written lists of API calls."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from apizoo.formats.entries import CatalogBuilder, WrittenApi
from apizoo.formats.text import plain_text
from apizoo.model import Catalog, Note, Parameter

_IMPORT = re.compile(r"\bimport (\w+) as (\w+)")
_REQUIRED = re.compile(r"\s*(?:\[REQUIRED\]|Required\b[.:])")
_TYPE_PREFIX = re.compile(r"^\s*\[REQUIRED\]\s*|^\s*:\s*")


def is_apizoo(document: Any) -> bool:
    return any(isinstance(row, dict) and "api_call" in row for row in _rows(document))


def read_apizoo(document: Any, path: Path) -> Catalog:
    rows = _rows(document)
    examples = "\n".join(str(row.get("example_code")) for row in rows if isinstance(row, dict))
    builder = CatalogBuilder(signatures=False, imports={alias: module for module, alias in _IMPORT.findall(examples)})
    titles = []
    for number, row in enumerate(rows, 1):
        fields = {str(name).strip().lower(): value for name, value in row.items()} if isinstance(row, dict) else {}
        if not isinstance(fields.get("api_call"), str):
            builder.notes.append(Note("skipped", str(number), "it has no 'api_call'"))
            continue
        questions = fields.get("questions") or []
        titles.append(plain_text(fields.get("api_name")))
        entry = WrittenApi(
            str(number),
            fields["api_call"],
            description=plain_text(fields.get("functionality") or fields.get("description")),
            title=titles[-1],
            parameters=list(_parameters(fields.get("api_arguments"))),
            questions=[
                text
                for each in (questions if isinstance(questions, list) else [questions])
                if (text := plain_text(each))
            ],
        )
        builder.add(entry)
    return builder.build(path.stem, _library(titles, path))


def _rows(document: Any) -> list[Any]:
    return document if isinstance(document, list) else [document]


def _library(titles: list[str], path: Path) -> str:
    """What the rows' names start with, as in "Gmail API - Users.watch"; failing that, the file's name."""
    starts = {title.partition(" - ")[0] for title in titles if " - " in title}
    return starts.pop() if len(starts) == 1 else path.stem.replace("_", " ")


def _parameters(arguments: Any) -> Iterator[Parameter]:
    """Types are left unchecked: the rows give them in free text, and often wrongly."""
    if isinstance(arguments, list):
        named = ((each.get("name"), each) if isinstance(each, dict) else (each, "") for each in arguments)
        arguments = {name: about for name, about in named if isinstance(name, str)}
    for name, about in arguments.items() if isinstance(arguments, dict) else ():
        description = plain_text(about.get("description") if isinstance(about, dict) else about)
        required = bool(_REQUIRED.match(description)) or (isinstance(about, dict) and about.get("required") is True)
        if name := str(name).strip():
            yield Parameter(
                name, required=required, description=_TYPE_PREFIX.sub("", _TYPE_PREFIX.sub("", description))
            )

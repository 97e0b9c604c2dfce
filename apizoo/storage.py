"""The catalog's own file format: JSON with a format version."""

import json
from dataclasses import MISSING, fields, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from apizoo.errors import InputError
from apizoo.io.files import write_text
from apizoo.model import Catalog

if TYPE_CHECKING:
    from pydantic import TypeAdapter

FORMAT = "bench-catalog"
FORMAT_VERSION = 2  # version 1 lacks `schema`, `sealed` and `parts`, and is read as it is


def save_catalog(catalog: Catalog, path: Path | str) -> None:
    """Write `catalog` with one API or task to a line."""
    lines = [f'"format": "{FORMAT}"', f'"format_version": {FORMAT_VERSION}']
    for name, value in _without_defaults(catalog).items():
        if isinstance(value, tuple) and value:
            lines.append(f'"{name}": [\n' + ",\n".join(map(_dump, value)) + "\n]")
        else:
            lines.append(f'"{name}": {_dump(value)}')
    write_text(Path(path), "{\n" + ",\n".join(lines) + "\n}\n")


def _dump(value: object) -> str:
    return json.dumps(value, default=_without_defaults)


def _without_defaults(item: Any) -> dict[str, Any]:
    values = ((field, getattr(item, field.name)) for field in fields(item) if field.name != "place")
    return {field.name: value for field, value in values if field.default is MISSING or value != field.default}


def is_stored_catalog(document: Any) -> bool:
    return isinstance(document, dict) and document.get("format") == FORMAT


def read_stored_catalog(document: dict[str, Any], path: Path, *, is_own: bool = False) -> Catalog:
    """Unless the user added it, the interpreter that it names is forgotten: a file must not choose what is run."""
    from pydantic import ValidationError

    if not is_stored_catalog(document):
        raise InputError("not a stored catalog", path)
    version = document.get("format_version")
    if version not in range(1, FORMAT_VERSION + 1):
        cause = f"has catalog format version {version!r}; this release reads up to {FORMAT_VERSION}. Upgrade it"
        raise InputError(cause, path)
    try:
        catalog = _adapter().validate_python(document)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}", path) from None
    if len(catalog.by_id) != len(catalog.apis):
        raise InputError("two APIs have the same id", path)
    if catalog.kind == "hub" and catalog.hub is None:
        raise InputError("a hub catalog needs a 'hub' section", path)
    return (
        catalog
        if is_own
        else replace(catalog, installed=None, parts=tuple(replace(part, installed=None) for part in catalog.parts))
    )


@cache
def _adapter() -> "TypeAdapter[Catalog]":
    from pydantic import TypeAdapter

    return TypeAdapter(Catalog)

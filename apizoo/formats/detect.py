"""Recognising a catalog file's format from its content."""

from pathlib import Path

from apizoo.errors import InputError
from apizoo.files import parse_json, read_text
from apizoo.formats.tools import is_tool_list, read_tools
from apizoo.model import Catalog
from apizoo.storage import is_stored_catalog, read_stored_catalog

_READERS = [(is_stored_catalog, read_stored_catalog), (is_tool_list, read_tools)]


def read_catalog_file(path: Path) -> Catalog:
    document = parse_json(read_text(path), path)
    for recognises, read in _READERS:
        if recognises(document):
            return read(document, path)
    raise InputError("not a catalog: expected a list of tools, or a stored catalog", path)

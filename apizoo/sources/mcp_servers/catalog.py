"""A server's tools as a catalog. Each list is kept as a file, which a stored run names in place of the server."""

import json
import re
from dataclasses import replace
from pathlib import Path

from apizoo.errors import InputError
from apizoo.formats.tools import read_tools
from apizoo.io.files import write_text
from apizoo.io.home import catalog_folder
from apizoo.model import Catalog, digest
from apizoo.sources.mcp_servers.address import read_address

_KEPT: dict[str, Path] = {}


def read_server(written: str) -> Catalog:
    """Of the command or URL that follows `mcp:`. The catalog has the name that the server gives itself."""
    address = read_address(written)
    from apizoo.sources.mcp_servers.client import list_tools

    listing = list_tools(address)
    name = "-".join(re.findall(r"[A-Za-z0-9]+", listing.server))[:60] or "mcp"
    document = {"tools": listing.tools}
    text = json.dumps(document, indent=1)
    path = catalog_folder() / "mcp" / digest(text)[:16] / f"{name}.json"
    catalog = read_tools(document, path)
    if not catalog.apis:
        raise InputError(f"the MCP server '{address.label}' lists no tools")
    if not path.exists():
        write_text(path, text + "\n")
    _KEPT[written] = path.resolve()
    return replace(catalog, provenance=f"Listed by the MCP server {name}.")


def kept_list(written: str) -> Path:
    """The file of what this server last listed."""
    if written not in _KEPT:
        read_server(written)
    return _KEPT[written]

"""Telling a `+` or a comma between catalogs from one inside a server's command or URL."""

import shlex
from collections.abc import Callable

PREFIX = "mcp:"


def rejoined(pieces: list[str], separator: str, is_source: Callable[[str], bool]) -> list[str]:
    """After `mcp:`, a separator counts only outside quotes, and before something that `is_source`."""
    parts: list[str] = []
    for piece in pieces:
        in_server = bool(parts) and (parts[-1].lstrip().startswith(PREFIX) or f"+{PREFIX}" in parts[-1])
        if in_server and (_is_in_quotes(parts[-1]) or not is_source(piece.strip())):
            parts[-1] += separator + piece
        else:
            parts.append(piece)
    return parts


def _is_in_quotes(start: str) -> bool:
    try:
        shlex.split(start)
    except ValueError:
        return True
    return False

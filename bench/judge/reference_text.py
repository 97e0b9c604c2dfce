"""Some references are not valid Python. An answer that repeats its own gets the repair that the row got."""

import re
from functools import lru_cache

from apizoo.calls.damage import strip_stray_quotes
from apizoo.calls.repair import repair_call


def with_reference_repaired(text: str, reference: str) -> str:
    repair = _repair(reference)
    return repair[0].sub(lambda _: repair[1], text) if repair else text


@lru_cache(maxsize=4096)
def _repair(reference: str) -> tuple[re.Pattern[str], str] | None:
    written = strip_stray_quotes(reference.strip()).removesuffix(".")
    repaired = repair_call(reference)
    if written == repaired:
        return None
    pieces = (_loosely(piece) for piece in re.split(r"""(['"]| +)""", written) if piece)
    return re.compile("".join(pieces)), repaired


def _loosely(piece: str) -> str:
    """Spacing, the kind of quote and backslashes before it may differ."""
    return r"""\\*+['"]""" if piece in "'\"" else r"\s*+" if piece.isspace() else re.escape(piece)

"""The rule for every output: a file is replaced only by the command that wrote it."""

import re
from pathlib import Path

from apizoo.errors import InputError

_LOOKED_AT = 2**16


def refuse_foreign(path: Path, own_start: str | None = None, override: str = "") -> None:
    """Refuse to replace a file, unless it is empty or starts as the pattern says that ours do.

    `override` is the command's flag for replacing it all the same.
    """
    if path.is_dir():
        raise InputError("is a folder, where a file is to be written; give another --out", path)
    if not path.is_file():
        return
    with path.open("rb") as stream:
        start = stream.read(_LOOKED_AT).decode("utf-8-sig", "replace")
    if start and not (own_start and re.match(own_start, start)):
        advice = f"move it, or give {override} or another --out" if override else "move it, or give another --out"
        raise InputError(f"would be written over, and this command did not write it; {advice}", path)

"""Keeping a catalog that was slow to build, until its files or this package's code change."""

import hashlib
import pickle
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from apizoo.io.files import replacing
from apizoo.io.home import cache_folder
from apizoo.model import Catalog

_PACKAGE = Path(__file__).parents[1]


def build_once(name: str, files: Sequence[Path], build: Callable[[], Catalog]) -> Catalog:
    fingerprint = hashlib.sha256(sys.version.encode())
    for file in [*files, *sorted(_PACKAGE.rglob("*.py")), *sorted(_PACKAGE.glob("catalogs/hubs/*.json"))]:
        fingerprint.update(file.read_bytes())
    path, key = cache_folder() / "built" / f"{name}.pickle", fingerprint.digest()
    with suppress(Exception), path.open("rb") as stream:  # absent or damaged, it is built again
        if stream.read(len(key)) == key:
            kept: Catalog = pickle.load(stream)
            return kept
    catalog = build()
    with suppress(OSError), replacing(path) as output:  # a cache that cannot be written only costs time
        output.write(key + pickle.dumps(catalog))
    return catalog

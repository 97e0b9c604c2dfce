"""Gorilla's data files: from `GORILLA_DIR`, or downloaded once from a pinned commit."""

import hashlib
import os
from pathlib import Path

from apizoo.errors import InputError
from apizoo.io.files import MAX_DOCUMENT_BYTES, replacing
from apizoo.io.home import cache_folder

COMMIT = "6ea57973c7a6097fd7c5915698c54c17c5b1b6c8"
BASE_URL = f"https://raw.githubusercontent.com/ShishirPatil/gorilla/{COMMIT}"
_OFFLINE_ADVICE = (
    "Nothing was cached. To work offline, set GORILLA_DIR to a copy of "
    f"https://github.com/ShishirPatil/gorilla at commit {COMMIT[:12]}."
)


def gorilla_file(relative_path: str, sha256: str) -> Path:
    if folder := os.environ.get("GORILLA_DIR"):
        path = Path(folder).expanduser() / relative_path
        if not path.is_file():
            raise InputError("not found; GORILLA_DIR must be laid out as Gorilla's repository", path)
        return path
    path = cache_folder() / "gorilla" / COMMIT / relative_path
    if not (path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == sha256):
        download(f"{BASE_URL}/{relative_path.replace(' ', '%20')}", sha256, path)
    return path


def download(url: str, sha256: str, destination: Path) -> None:
    import http.client
    import urllib.request

    try:
        with urllib.request.urlopen(url, timeout=30) as response:
            content = response.read(MAX_DOCUMENT_BYTES)
    except (OSError, http.client.HTTPException) as error:
        raise InputError(f"could not download {url}: {error}. {_OFFLINE_ADVICE}") from None
    if hashlib.sha256(content).hexdigest() != sha256:
        raise InputError(f"{url} did not have the expected SHA-256. {_OFFLINE_ADVICE}")
    with replacing(destination) as stream:
        stream.write(content)

"""Data files of other projects: from a local copy of their repository, or downloaded once from a pinned commit."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from apizoo.errors import InputError
from apizoo.io import web
from apizoo.io.files import MAX_DOCUMENT_BYTES, replacing
from apizoo.io.home import cache_folder

RAW_FILES = "https://raw.githubusercontent.com"


class Repository(NamedTuple):
    owner: str
    name: str
    commit: str
    variable: str = ""  # of the environment, which names a local copy


GORILLA = Repository("ShishirPatil", "gorilla", "6ea57973c7a6097fd7c5915698c54c17c5b1b6c8", "GORILLA_DIR")


def gorilla_file(relative_path: str, sha256: str) -> Path:
    return pinned_file(GORILLA, relative_path, sha256)


def pinned_file(repository: Repository, relative_path: str, sha256: str) -> Path:
    """A local copy's file is taken as it is; a download must have this SHA-256."""
    if folder := _local_copy(repository):
        path = folder / relative_path
        if not path.is_file():
            raise InputError(f"not found. {_offline_advice(repository)}", path)
        return path
    path = cache_folder() / repository.name / repository.commit / relative_path
    if not (path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == sha256):
        content = _download(repository, relative_path, sha256)
        with replacing(path) as stream:
            stream.write(content)
    return path


def _local_copy(repository: Repository) -> Path | None:
    if folder := os.environ.get(repository.variable):
        return Path(folder).expanduser()
    sources = os.environ.get("BENCH_SOURCES")
    return copy if sources and (copy := Path(sources).expanduser() / repository.name).is_dir() else None


def _download(repository: Repository, relative_path: str, sha256: str) -> bytes:
    url = f"{RAW_FILES}/{repository.owner}/{repository.name}/{repository.commit}/{quote(relative_path)}"
    advice = f"Nothing was cached. {_offline_advice(repository)}"
    try:
        response = web.get(url, MAX_DOCUMENT_BYTES)
    except web.UnreachableError as error:
        raise InputError(f"could not download {url}: {error}. {advice}") from None
    if response.status != 200:
        raise InputError(f"could not download {url}: it answered {response.status}. {advice}")
    if hashlib.sha256(response.body).hexdigest() != sha256:
        raise InputError(f"{url} did not have the expected SHA-256. {advice}")
    return response.body


def _offline_advice(repository: Repository) -> str:
    owner, name, commit, variable = repository
    setting = f"{variable} to" if variable else f"BENCH_SOURCES to a folder that holds {name}/,"
    return f"To work offline, set {setting} a copy of https://github.com/{owner}/{name} at commit {commit[:12]}."

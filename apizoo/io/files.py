"""Reading text as editors and spreadsheets save it, and writing files whole or not at all."""

import io
import json
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import IO, Any, cast

from apizoo.errors import InputError

MAX_DOCUMENT_BYTES = 128 * 2**20

_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be cp1252".split()
_SAMPLE_BYTES = 16 * 2**20
_TOO_DEEP = "not usable JSON: it nests too deeply"
MAX_DEPTH = 200  # Python's stack must have room to walk what was read


@cache
def warn_once(cause: str, path: Path, line: int | None = None) -> None:
    """A file may be read several times in one command."""
    logging.getLogger(__name__).warning("warning: %s.", InputError(cause, path, line))


@contextmanager
def open_binary(path: Path, buffer_size: int = io.DEFAULT_BUFFER_SIZE) -> Iterator[io.BufferedReader]:
    try:
        stream = cast(io.BufferedReader, path.open("rb", buffer_size))
    except OSError as error:
        raise InputError(f"cannot be read: {(error.strerror or str(error)).lower()}", path) from None
    with stream:
        yield stream


@contextmanager
def open_text(path: Path, newline: str | None = None) -> Iterator[IO[str]]:
    """`newline` is as for `open`."""
    with open_binary(path, _SAMPLE_BYTES) as stream:
        yield io.TextIOWrapper(stream, encoding_of(stream.peek()), "replace", newline)


def encoding_of(start: bytes) -> str:
    """UTF-8, UTF-16, UTF-32 or Windows-1252, with or without a byte order mark."""
    import chardet

    found = chardet.detect(start, max_bytes=_SAMPLE_BYTES, include_encodings=_ENCODINGS)["encoding"]
    return "utf-8" if found in ("ascii", None) else found  # what starts as ASCII may go on as UTF-8


def check_size(path: Path) -> None:
    if path.is_file() and (size := path.stat().st_size) > MAX_DOCUMENT_BYTES:
        raise InputError(f"is {size / 2**20:.0f} MiB; the limit is {MAX_DOCUMENT_BYTES // 2**20} MiB", path)


def read_text(path: Path, newline: str | None = None) -> str:
    check_size(path)
    with open_text(path, newline) as stream:
        text = stream.read(MAX_DOCUMENT_BYTES)
    if not text.strip():
        raise InputError("the file is empty", path)
    return text


def parse_json(text: str, path: Path, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise json_error(error, path, first_line) from None


def check_depth(value: Any, path: Path | str, line: int | None = None) -> None:
    """Refuse JSON that a parser took, but that is too deep to be walked or written again."""
    level = [value]
    for _ in range(MAX_DEPTH):
        members = (each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list))
        if not (level := [member for each in members for member in each if isinstance(member, dict | list)]):
            return
    raise InputError(_TOO_DEEP, path, line)


def json_error(error: Exception, path: Path, first_line: int = 1) -> InputError:
    if isinstance(error, json.JSONDecodeError):
        cause = f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
        return InputError(cause, path, first_line + error.lineno - 1)
    return InputError(_TOO_DEEP if isinstance(error, RecursionError) else f"not usable JSON: {error}", path, first_line)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Write beside `path`, and take its name only once the block has ended well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    _clear_part_files(path.parent)
    temporary, stream = _new_part_file(path.parent)
    try:
        with stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
            if sys.platform == "win32":  # which renames no open file
                stream.close()
            temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def _new_part_file(folder: Path) -> tuple[Path, IO[bytes]]:
    while True:
        temporary = folder / f".{os.urandom(8).hex()}.part"
        stream = temporary.open("wb")
        with suppress(OSError):  # a file system with no locks, where nothing is cleared either
            _lock(stream, wait=True)
        if temporary.exists():  # else another writer cleared it before it was locked
            return temporary, stream
        stream.close()


def _clear_part_files(folder: Path) -> None:
    """Delete those that killed processes left. One that is being written is locked or, on Windows, open."""
    for part in folder.glob(f".{'[0-9a-f]' * 16}.part"):
        with suppress(OSError), part.open("r+b") as stream:
            _lock(stream, wait=False)
            if sys.platform == "win32":
                stream.close()
            part.unlink()


def _lock(stream: IO[bytes], *, wait: bool) -> None:
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(stream, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))


def write_text(path: Path, text: str) -> None:
    with replacing(path) as stream:
        stream.write(text.encode(errors="backslashreplace"))

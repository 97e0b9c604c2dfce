"""Reading text as editors and spreadsheets save it, and writing files whole or not at all."""

import codecs
import io
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from apizoo.errors import InputError

MAX_DOCUMENT_BYTES = 128 * 2**20


def _as_windows_text(error: UnicodeError) -> tuple[str, int]:
    """Files that are not UTF-8 are nearly always Windows-1252, so stray bytes are read as that."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("windows_fallback", _as_windows_text)


@contextmanager
def open_binary(path: Path) -> Iterator[io.BufferedReader]:
    try:
        stream = path.open("rb")
    except OSError as error:
        raise InputError(f"cannot be read: {(error.strerror or str(error)).lower()}", path) from None
    with stream:
        yield stream


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    """UTF-8, UTF-16, UTF-32 or Windows-1252, with or without a byte order mark, and any line ending."""
    with open_binary(path) as stream:
        encoding = json.detect_encoding(stream.peek(4)[:4])
        errors = "windows_fallback" if encoding.startswith("utf-8") else "replace"
        yield io.TextIOWrapper(stream, encoding, errors)


def check_size(path: Path) -> None:
    if path.is_file() and (size := path.stat().st_size) > MAX_DOCUMENT_BYTES:
        raise InputError(f"is {size / 2**20:.0f} MiB; the limit is {MAX_DOCUMENT_BYTES // 2**20} MiB", path)


def read_text(path: Path) -> str:
    check_size(path)
    with open_text(path) as stream:
        text = stream.read(MAX_DOCUMENT_BYTES)
    if not text.strip():
        raise InputError("the file is empty", path)
    return text


def parse_json(text: str, path: Path, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise json_error(error, path, first_line) from None


def json_error(error: Exception, path: Path, first_line: int = 1) -> InputError:
    if isinstance(error, json.JSONDecodeError):
        cause = f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
        return InputError(cause, path, first_line + error.lineno - 1)
    cause = "it nests too deeply" if isinstance(error, RecursionError) else str(error)
    return InputError(f"not usable JSON: {cause}", path, first_line)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Write beside `path`, and take its name only once the block has ended well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{os.urandom(8).hex()}.part")
    try:
        with temporary.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as stream:
        stream.write(text.encode(errors="backslashreplace"))

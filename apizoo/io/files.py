"""Reading text as editors and spreadsheets save it, and writing files whole or not at all."""

import io
import json
import logging
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import IO, Any, cast

from apizoo.errors import InputError

MAX_DOCUMENT_BYTES = 128 * 2**20

_UNICODE = "utf-8 utf-8-sig utf-16 utf-32".split()
_WIDE_WITHOUT_MARK = "utf-16-le utf-16-be utf-32-le utf-32-be".split()
_STRAY_BYTE = re.compile("[\udc80-\udcff]")  # as `surrogateescape` keeps a byte that is no character
_DAMAGED = "the line is damaged, or in another encoding than the rest; mend it, and save the whole file as UTF-8"
_SAMPLE_BYTES = 16 * 2**20
_TOO_DEEP = "not usable JSON: it nests too deeply"
MAX_DEPTH = 200  # Python's stack must have room to walk what was read


@cache
def warn_once(cause: str, path: Path | str) -> None:
    """A file may be read several times in one command."""
    logging.getLogger(__name__).warning("warning: %s.", InputError(cause, path))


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
    """`newline` is as for `open`. What is read may be damaged, and must pass `check_text`."""
    with open_binary(path, _SAMPLE_BYTES) as stream, _decoding(stream, path, newline) as text:
        yield text


@contextmanager
def _decoding(stream: "io.BufferedReader[Any]", path: Path | str, newline: str | None) -> Iterator[IO[str]]:
    import chardet

    start = stream.peek()
    # Windows-1252 takes nearly any bytes, so it would turn all the UTF-8 beside one damaged line into nonsense.
    encodings = [*_UNICODE, "ascii", "cp1252"] if start.decode(errors="ignore").isascii() else _UNICODE
    if b"\0" in start[:16]:  # else one line that PowerShell appended would decide for the whole file
        encodings = [*encodings, *_WIDE_WITHOUT_MARK]
    found = chardet.detect(start, max_bytes=_SAMPLE_BYTES, include_encodings=encodings, no_match_encoding="utf-8")
    encoding = "utf-8" if found["encoding"] in ("ascii", None) else found["encoding"]  # ASCII may go on as UTF-8
    if encoding == "Windows-1252":
        warn_once("it is not UTF-8, and is read as Windows-1252; if it is in another code page, save it as UTF-8", path)
    text = io.TextIOWrapper(stream, encoding, "surrogateescape", newline)
    try:
        yield text
    except UnicodeDecodeError as error:
        raise InputError(f"not valid {encoding}: {_DAMAGED}", path, _line_of(error, stream, encoding)) from None


def _line_of(error: UnicodeDecodeError, stream: io.BufferedReader, encoding: str) -> int | None:
    if not stream.seekable():
        return None
    position = stream.tell() - len(error.object) + error.start
    stream.seek(0)
    return stream.read(position).decode(encoding, "replace").count("\n") + 1


def check_text(text: str, path: Path | str, first_line: int = 1) -> None:
    """Refuse text in which a byte was no character."""
    if not text.isascii() and (stray := _STRAY_BYTE.search(text)):
        *lines, before = re.split(r"\r\n?|\n", text[: stray.start()])
        cause = f"the byte 0x{ord(stray[0]) & 0xFF:02X} at column {len(before) + 1} is no character: {_DAMAGED}"
        raise InputError(cause, path, first_line + len(lines))


def check_size(path: Path) -> None:
    if path.is_file() and (size := path.stat().st_size) > MAX_DOCUMENT_BYTES:
        raise InputError(f"is {size / 2**20:.0f} MiB; the limit is {MAX_DOCUMENT_BYTES // 2**20} MiB", path)


def read_text(path: Path, newline: str | None = None, *, may_be_empty: bool = False) -> str:
    check_size(path)
    with open_text(path, newline) as stream:
        text = stream.read(MAX_DOCUMENT_BYTES)
    check_text(text, path)
    if not (may_be_empty or text.strip()):
        raise InputError("the file is empty", path)
    return text


def read_standard_input() -> str:
    piped = io.BufferedReader(io.BytesIO(sys.stdin.buffer.read()), _SAMPLE_BYTES)
    with _decoding(piped, "standard input", newline="") as stream:
        text = stream.read()
    check_text(text, "standard input")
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

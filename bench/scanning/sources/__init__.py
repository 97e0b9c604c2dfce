"""The code in a file, with a reader for each kind of file."""

from pathlib import Path

from apizoo.errors import InputError
from bench.scanning.sources.script import read_javascript, read_script
from bench.scanning.sources.source import MAX_CODE_CHARACTERS, Source, UnreadError, too_large

SUFFIXES = (".py", ".pyw", ".pyt", ".wsgi", ".tac", ".gyp", ".gypi", ".ipynb", ".md", ".markdown")
JAVASCRIPT_SUFFIXES = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte")


def read_source(path: Path) -> Source:
    """Any file of no other kind is Python. Raises UnreadError."""
    try:
        return _read(path)
    except InputError as error:
        raise UnreadError(error.cause) from None
    except OSError as error:
        raise UnreadError(unreadable(error)) from None


def unreadable(error: OSError) -> str:
    return f"cannot be read: {(error.strerror or str(error)).lower()}"


def _read(path: Path) -> Source:
    suffix = path.suffix.lower()
    if not path.is_file():  # opening a pipe would wait for ever
        raise UnreadError("is not a regular file, or is a link to nothing")
    if suffix == ".ipynb":
        from bench.scanning.sources.notebook import read_notebook

        source = read_notebook(path)
    elif suffix in (".md", ".markdown"):
        from bench.scanning.sources.markdown import read_markdown

        source = read_markdown(path)
    elif suffix in JAVASCRIPT_SUFFIXES:
        source = read_javascript(path)
    else:
        return read_script(path)
    if sum(len(block.code.text) for block in source.blocks) > MAX_CODE_CHARACTERS:
        raise too_large()
    return source

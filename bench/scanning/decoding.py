"""The text of a file on disk."""

import tokenize
from pathlib import Path

from apizoo.errors import InputError
from apizoo.io.files import read_text
from apizoo.reading.files import JAVASCRIPT_SUFFIXES, MARKDOWN_SUFFIXES, NOTEBOOK_SUFFIX
from apizoo.reading.files.source import MAX_CODE_CHARACTERS, UnreadError


def text_of(path: Path) -> str:
    """Python is decoded as it would be run: as UTF-8, unless it declares another encoding. Raises UnreadError."""
    try:
        if not path.is_file():  # opening a pipe would wait for ever
            raise UnreadError("is not a regular file, or is a link to nothing")
        if (suffix := path.suffix.lower()) in (NOTEBOOK_SUFFIX, *MARKDOWN_SUFFIXES, *JAVASCRIPT_SUFFIXES):
            return read_text(path, may_be_empty=suffix != NOTEBOOK_SUFFIX)
        with tokenize.open(path) as stream:
            return stream.read(MAX_CODE_CHARACTERS + 1)
    except (SyntaxError, UnicodeError, LookupError) as error:
        cause = error.msg.partition(" for ")[0] if isinstance(error, SyntaxError) else error
        raise UnreadError(f"Python cannot decode it ({cause}); save it as UTF-8") from None
    except InputError as error:
        raise UnreadError(error.cause) from None
    except OSError as error:
        raise UnreadError(unreadable(error)) from None


def unreadable(error: OSError) -> str:
    return f"cannot be read: {(error.strerror or str(error)).lower()}"

"""Python files."""

import tokenize
from pathlib import Path

from apizoo.reading.excerpt import Excerpt
from bench.scanning.sources.source import MAX_CODE_CHARACTERS, Block, Source, UnreadError, too_large


def read_script(path: Path) -> Source:
    """Decoded as Python itself would: UTF-8, unless the file declares another encoding."""
    try:
        with tokenize.open(path) as stream:
            text = stream.read(MAX_CODE_CHARACTERS + 1)
    except (SyntaxError, UnicodeError, LookupError) as error:
        cause = error.msg.partition(" for ")[0] if isinstance(error, SyntaxError) else error
        raise UnreadError(f"Python cannot decode it ({cause}); save it as UTF-8") from None
    if len(text) > MAX_CODE_CHARACTERS:
        raise too_large()
    return Source(text, [Block(Excerpt(text))], is_script=True)

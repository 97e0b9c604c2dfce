"""Files of Python, JavaScript and TypeScript."""

import tokenize
from pathlib import Path

from apizoo.io.files import read_text
from apizoo.reading.excerpt import Excerpt
from apizoo.reading.javascript.detection import scripts
from bench.scanning.sources.source import MAX_CODE_CHARACTERS, Block, Source, UnreadError, too_large

_COMPONENTS = ("vue", "svelte")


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


def read_javascript(path: Path) -> Source:
    """Of a Vue or Svelte component, only its scripts."""
    text = read_text(path, may_be_empty=True)
    code, suffix = Excerpt(text), path.suffix.lower()[1:]
    return Source(
        text, [Block(each, "ts") for each in scripts(code)] if suffix in _COMPONENTS else [Block(code, suffix)]
    )

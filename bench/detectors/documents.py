"""A user's own document as plain text: text, Markdown or PDF."""

import logging
import re
from pathlib import Path

from apizoo import InputError
from apizoo.io.files import check_size, open_binary, read_text

MARKDOWN_SUFFIXES = (".md", ".markdown")
SUFFIXES = (".txt", ".text", ".rst", ".pdf", *MARKDOWN_SUFFIXES)

_MARKUP = (
    (re.compile(r"<!--.{0,5000}?-->", re.DOTALL), ""),
    (re.compile(r"!?\[([^\[\]\n]*)\]\([^()\s]*(?: \"[^\"\n]*\")?\)"), r"\1"),  # a link, as its words
    (re.compile(r"(?<!\w)(\*\*|\*|__|_)(?=\S)([^*_\n]+)(?<=\S)\1(?!\w)"), r"\2"),
    (re.compile(r"^ {0,3}#{1,6} +(.*)", re.MULTILINE), r"\1\n"),
    (re.compile(r"^ {0,3}> ?", re.MULTILINE), ""),
)
_CODE = re.compile(r"(```.*?(?:```|\Z)|`[^`\n]+`)", re.DOTALL)


def read_document(path: Path) -> str:
    check_size(path)
    with open_binary(path) as stream:
        is_pdf = stream.read(1024).lstrip().startswith(b"%PDF-")
    if is_pdf or path.suffix.lower() == ".pdf":
        return _read_pdf(path)
    text = read_text(path)
    if "\0" in text:
        raise InputError("is not text, Markdown or PDF; save it as one of those", path)
    if path.suffix.lower() in MARKDOWN_SUFFIXES:
        text = _without_markup(text)
    if not any(map(str.isalnum, text)):
        raise InputError("has no words", path)
    return text


def _without_markup(text: str) -> str:
    """Code stays as it is: `__init__` is no emphasis."""
    parts = _CODE.split(text)
    for pattern, replacement in _MARKUP:
        parts[::2] = [pattern.sub(replacement, part) for part in parts[::2]]
    return "".join(parts)


def _read_pdf(path: Path) -> str:
    import unicodedata

    import pypdf

    logging.getLogger("pypdf").setLevel(logging.ERROR)  # it reports every flaw that it mends
    try:
        text = "\n".join(page.extract_text().strip() for page in pypdf.PdfReader(path).pages)
    except pypdf.errors.FileNotDecryptedError:
        raise InputError("is a PDF that needs a password; save a copy without one", path) from None
    except Exception as error:  # a damaged file raises many kinds
        raise InputError(f"is not a readable PDF: {error}", path) from None
    if not any(map(str.isalnum, text)):
        raise InputError("is a PDF without text; a scan needs OCR first", path)
    # Ligatures become letters, and a word that was broken over two lines becomes one.
    text = re.sub("[\ufb00-\ufb06]", lambda match: unicodedata.normalize("NFKC", match.group()), text)
    return re.sub(r"(?<=[a-z])-\n(?=[a-z])", "", text)

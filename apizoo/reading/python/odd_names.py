"""Names that an API may declare and Python cannot spell, such as `from=` and `check-in(`.

They are respelled as identifiers so that the code parses, and spelled back afterwards.
"""

import keyword
import re
from contextlib import suppress

from apizoo.reading.excerpt import Excerpt
from apizoo.reading.tokens import NAME, STRING

_PREFIX = "_odd_name_"
_PLAIN = rf"(?!(?:{'|'.join(keyword.kwlist)})\b){NAME}"
_ODD_NAME = (
    rf"[(,]\s*+(?!{_PLAIN}\s*+=)(?P<keyword>[\w$@][\w.$@/\[\]-]*+)(?=\s*+=(?!=))"
    # A run of plain names parses, if only as arithmetic.
    rf"|(?<![\w.$@/-])(?=[\w.$@/-]++\()(?!{_PLAIN}(?:[./-]{_PLAIN})*+\()(?P<callee>[\w$][\w.$@/-]*+)(?<=\w)"
    rf"|\)\.(?!{_PLAIN})(?P<method>\w++)(?=\()"
)
_TOKEN = re.compile(rf"{STRING}|#[^\n]*+|{_ODD_NAME}")
_BY_KEYWORD = re.compile(r"\(\w++=")


def is_plain_name(name: str) -> bool:
    return name.isidentifier() and not keyword.iskeyword(name)


def respell_odd_names(code: Excerpt) -> Excerpt:
    if "(" not in code.text:
        return code
    odd = ((match, match.lastgroup) for match in _TOKEN.finditer(code.text))
    return code.edit([(*match.span(kind), new) for match, kind in odd if kind and (new := _respelled(match, kind))])


def _respelled(match: re.Match[str], kind: str) -> str | None:
    name = match[kind]
    if kind != "callee":
        return _identifier(name)
    words = re.split(r"[./-]", name)
    if all(is_plain_name(word) or word.isdecimal() for word in words):
        return None
    if keyword.iskeyword(name) and not _BY_KEYWORD.match(match.string, match.end()):  # as in `if(x)`
        return None
    return ".".join(map(_identifier, words)) if ".".join(words) == name else _identifier(name)


def _identifier(name: str) -> str:
    return name if is_plain_name(name) else _PREFIX + name.encode(errors="replace").hex()


def is_respelled(name: str) -> bool:
    return name.startswith(_PREFIX)


def spelled_back(name: str) -> str:
    if name.startswith(_PREFIX):
        with suppress(ValueError):
            return bytes.fromhex(name.removeprefix(_PREFIX)).decode()
    return name

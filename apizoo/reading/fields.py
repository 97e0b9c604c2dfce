"""Named fields, as APIBench's answers have them, and the code in a field's value."""

import codecs
import keyword
import re
from collections.abc import Iterator
from functools import lru_cache

from apizoo.reading.excerpt import Excerpt
from apizoo.reading.fences import fenced_blocks
from apizoo.reading.tokens import STRING

# Every branch starts with a literal character, which lets the search skip from one such character to the next.
_QUOTED_KEY = r"""(\w[\w\ -]{0,40}+)\\*+['"]\ *+:"""
_MARKED_NAME = r"([A-Za-z][\w\ \\]{0,40}?)(?:\*\*\ ?:|:\**+|(?:\*\*)?(?=\n|\\n))"
_PLAIN_NAME = r"[\ \t]{0,8}+(?:[-*]\ |\d\.\ )?`?([A-Za-z](?:\w|\\_){0,40}+(?:\ [A-Za-z]{1,12}+)?)`?:(?=\s|\\n)"
_FIELD = re.compile(
    "|".join(
        [
            r"<<?<?(\w[\w \\]{0,40}+)(?:>>>?+ ?:?|> ?:)",
            rf"'(?<!\w'){_QUOTED_KEY}",
            rf'"(?<!\w"){_QUOTED_KEY}',
            rf"\*\*{_MARKED_NAME}",
            rf"#(?<!##)##*+ *+\**+{_MARKED_NAME}",
            rf"\n{_PLAIN_NAME}",
            rf"\\n{_PLAIN_NAME}",
            r"_(?<=\bapi_)(call|provider):",
        ]
    )
)
_IN_ARGUMENT = re.compile(r"(?:\w=|\w\()[\[ ]*+\{[^{}]*+\Z")  # as `zip_code` is in `f(to={'zip_code': 1})`
_WHOLE_STRING = re.compile(rf"\s*+({STRING})\s*+(?:[,}}]|\Z)", re.DOTALL)
_ESCAPE = re.compile(r"""\\(?:[\\'"nrt]|u[0-9a-fA-F]{4})""")
_LONGEST_TAIL = 200


def fields(text: str) -> Iterator[tuple[str, int, int]]:
    """Each field's name in lower case without separators, and the span of its value."""
    name, start, counted, depth = "", 0, 0, 0
    for marker in _FIELD.finditer("\n" + text):
        label, mark = marker[marker.lastindex or 0], marker.group()[0]
        begin, end = max(0, marker.start() - 1), marker.end() - 1
        if mark == "_":
            label, begin = f"api{label}", begin - len("api")
        elif _is_code(text, begin, mark, label):
            continue
        if mark in "'\"\n\\" and name.endswith(("call", "code")):
            # A key of a dict inside the code is no field of the answer.
            depth += text.count("{", counted, begin) - text.count("}", counted, begin)
            counted = begin
            if depth > 0:
                continue
        if name:
            yield name, start, begin
        name, start, counted, depth = _letters(label), end, end, 0
    if name:
        yield name, start, len(text)


def _is_code(text: str, begin: int, mark: str, label: str) -> bool:
    """As `else:` is, and a key of a dict that is a call's argument."""
    if mark in "'\"":
        return label.endswith(("call", "code")) and bool(_IN_ARGUMENT.search(text, max(0, begin - 300), begin))
    return mark in "\n\\" and keyword.iskeyword(label.partition(" ")[0])


@lru_cache(maxsize=1024)
def _letters(label: str) -> str:
    return "".join(filter(str.isalpha, label)).lower()


def field_value(value: Excerpt) -> Excerpt:
    """The code in a field's value: out of its string or its fence, less what separates fields."""
    literal = _WHOLE_STRING.match(value.text)
    if literal and not value.text[literal.end() :].strip(" \n}]`"):
        quote = literal[1][:3] if literal[1][:3] in ("'" * 3, '"' * 3) else literal[1][0]
        if len(literal[1]) >= 2 * len(quote) and literal[1].endswith(quote):
            value = value.cut(literal.start(1) + len(quote), literal.end(1) - len(quote))
            value = value.sub(_ESCAPE, lambda escape: codecs.decode(escape.group(), "unicode_escape"))
    if "```" in value.text and (block := next(fenced_blocks(value.text), None)):
        fence = value.text.index("```")
        value = value.cut(0, fence) if "(" in value.text[:fence] else value.cut(block.start, block.end)
    tail = value.text[-_LONGEST_TAIL:]
    return value.cut(0, len(value.text) - len(tail) + len(_without_separators(tail)))


def _without_separators(text: str) -> str:
    """Less the commas, stored line breaks, and ends of the string and object that the answer was stored in."""
    while (text := text.rstrip(" \t\n,\\")).endswith(("\\n", '\\n"', '}"')):
        text = text[:-1]
    inside = text.removesuffix("}").rstrip()
    return inside if inside.endswith(("'", '"')) else text

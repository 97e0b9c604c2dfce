"""The parts of an answer that may hold its calls: fields, fenced blocks, and what is left of reasoning."""

import keyword
import re
from collections.abc import Iterator
from functools import lru_cache

from apizoo.calls.syntax import STRING, parse

_FENCE = re.compile(r"(?:```+|^~~~+)(?:[\w+#-]*+(?=\s|\\n))?", re.MULTILINE)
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
_OPENS_OBJECT = re.compile(r"\s{0,20}\{")
_JSON_STRING = re.compile(rf"\s*+({STRING})\s*+(?:[,}}]|\Z)", re.DOTALL)
_STORAGE_TAIL = re.compile(r"""(?:[\s,\\]|n\\+|"(?=n\\|\}))*+(?:\}\s*+(?=['"]))?""")  # written backwards


def fields(text: str) -> Iterator[tuple[str, int, int]]:
    """Each field's name in lower case without separators, and the span of its value."""
    name, start, counted, depth = "", 0, 0, 0
    for marker in _FIELD.finditer("\n" + text):
        label, mark = marker[marker.lastindex or 0], marker.group()[0]
        begin, end = max(0, marker.start() - 1), marker.end() - 1
        if mark == "_":
            label, begin = f"api{label}", begin - len("api")
        elif mark in "\n\\" and keyword.iskeyword(label.partition(" ")[0]):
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


@lru_cache(maxsize=1024)
def _letters(label: str) -> str:
    return "".join(filter(str.isalpha, label)).lower()


def field_value(text: str) -> str:
    """The code in a field's value: out of its string or its fence, less what separates fields."""
    literal = _JSON_STRING.match(text)
    if literal and not text[literal.end() :].strip(" \n}]`") and (body := parse(literal.group(1))):
        text = str(getattr(getattr(body[0], "value", None), "value", text))
    if "```" in text and (block := next(fenced_blocks(text), None)):
        before = text[: text.index("```")]
        text = before if "(" in before else text[block[0] : block[1]]
    tail = _STORAGE_TAIL.match(text[:-200:-1])
    return text[: len(text) - tail.end()] if tail else text


def fenced_blocks(text: str) -> Iterator[tuple[int, int]]:
    """The span inside each fence. The last may be unclosed."""
    if "```" not in text and "~~~" not in text:
        return
    fences = _FENCE.finditer(text)
    for opening in fences:
        closing = next(fences, None)
        yield opening.end(), closing.start() if closing else len(text)


def code_parts(text: str) -> list[str]:
    """Fenced blocks, and fields whose name ends in `code` or `call`, in the order they are written."""
    blocks = list(fenced_blocks(text))
    parts = [(start, text[start:end]) for start, end in blocks]
    next_block = 0
    for name, start, end in fields(text):
        while next_block < len(blocks) and blocks[next_block][1] < start:
            next_block += 1
        in_block = next_block < len(blocks) and blocks[next_block][0] <= start
        is_json = in_block and bool(_OPENS_OBJECT.match(text, blocks[next_block][0]))
        if name.endswith(("code", "call")) and (is_json or not in_block):
            parts.append((start, field_value(text[start:end].partition("```")[0])))
    return [part for _, part in sorted(parts)]

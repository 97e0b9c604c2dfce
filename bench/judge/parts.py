"""The parts of an answer that may hold its calls: fields, fenced blocks, and what is left of reasoning."""

import keyword
import re
from collections.abc import Iterator

from apizoo.calls.syntax import STRING, parse

_REASONING_TAG = re.compile(r"<(/?)(?:think|thinking|reasoning)>", re.IGNORECASE)
_FENCE = re.compile(r"(?:```+|^~~~+)(?:[\w+#-]*+(?=\s|\\n))?", re.MULTILINE)
_FIELD = re.compile(
    r"""
    <<?<?(?P<angled>\w[\w\ \\]{0,40}+)(?:>>>?+\ ?:?|>\ ?:)
    | (?<![\\\w])\\*+['"](?P<quoted>\w[\w\ -]{0,40}+)\\*+['"]\ *+:
    | (?:\*\*|(?<!\#)\#\#\#*+\ *+\**+)(?P<marked>[A-Za-z][\w\ \\]{0,40}?)(?:\*\*\ ?:|:\**+|(?:\*\*)?(?=\n|\\n))
    | (?:^|\\n)[\ \t]{0,8}+(?:[-*]\ |\d\.\ )?`?(?P<plain>[A-Za-z](?:\w|\\_){0,40}+(?:\ [A-Za-z]{1,12}+)?)`?:(?=\s|\\n)
    | (?<![\w<'"*])(?P<inline>api_(?:call|provider)):
    """,
    re.VERBOSE | re.MULTILINE,
)
_OPENS_OBJECT = re.compile(r"\s{0,20}\{")
_JSON_STRING = re.compile(rf"\s*+({STRING})\s*+(?:[,}}]|\Z)", re.DOTALL)
_STORAGE_TAIL = re.compile(r"""(?:[\s,]|n\\+|"(?=n\\|\}))*+(?:\}\s*+(?=['"]))?""")  # written backwards


def drop_reasoning(text: str) -> str:
    """Also a block that is never closed, or whose opening tag was part of the prompt."""
    kept: list[str] = []
    position, inside = 0, False
    for tag in _REASONING_TAG.finditer(text):
        if not inside:
            kept = [] if tag.group(1) else [*kept[:100], text[position : tag.start()]]
        position, inside = tag.end(), not tag.group(1)
    return "".join(kept) + ("" if inside else text[position:])


def fields(text: str) -> Iterator[tuple[str, int, int]]:
    """Each field's name in lower case without separators, and the span of its value."""
    name, start, counted, depth = "", 0, 0, 0
    for marker in _FIELD.finditer(text):
        label = marker.group(marker.lastgroup or 0)
        if marker.lastgroup == "plain" and keyword.iskeyword(label.partition(" ")[0]):
            continue
        if name.endswith(("call", "code")) and marker.lastgroup in ("quoted", "plain"):
            # A key of a dict inside the code is no field of the answer.
            depth += text.count("{", counted, marker.start()) - text.count("}", counted, marker.start())
            counted = marker.start()
            if depth > 0:
                continue
        if name:
            yield name, start, marker.start()
        name = "".join(filter(str.isalpha, label)).lower()
        start = counted = marker.end()
        depth = 0
    if name:
        yield name, start, len(text)


def field_value(text: str) -> str:
    """The code in a field's value: out of its string or its fence, less what separates fields."""
    literal = _JSON_STRING.match(text)
    if literal and (body := parse(literal.group(1))) and not text[literal.end() :].strip(" \n}]`"):
        text = str(getattr(getattr(body[0], "value", None), "value", text))
    if "```" in text and (block := next(fenced_blocks(text), None)):
        before = text[: text.index("```")]
        text = before if "(" in before else text[block[0] : block[1]]
    tail = _STORAGE_TAIL.match(text[:-200:-1])
    return text[: len(text) - tail.end()] if tail else text


def fenced_blocks(text: str) -> Iterator[tuple[int, int]]:
    """The span inside each fence. The last may be unclosed."""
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

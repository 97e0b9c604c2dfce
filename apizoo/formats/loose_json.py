"""JSON as people type it: commas left out or left over, comments, and strings or rows that are never closed."""

import json
import re
from collections import Counter

_TOKEN = re.compile(
    r"""(?P<string>"(?:[^"\\\n]|\\.)*+(?P<closed>")?)|(?P<comment>//[^\n]*+)|(?P<mark>[][{},:])|[^][{},:"\s]++"""
)
_BAD_ESCAPE = re.compile(r"""\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})|(\\)""")


def repair_json(text: str) -> tuple[str, list[tuple[int, str]]]:
    """The text with the same lines, repaired, and each repair with its line."""
    out: list[str] = []
    repairs: list[tuple[int, str]] = []
    position, line = 0, 1
    previous, previous_index, previous_line = "", 0, 1
    opened: list[str] = []
    marks = Counter(token.group("mark") for token in _TOKEN.finditer(text))
    for token in _TOKEN.finditer(text):
        gap, word, position = text[position : token.start()], token.group(), token.end()
        line += gap.count("\n")
        out.append(gap)
        if token.group("comment"):
            repairs.append((line, "a comment was dropped"))
            continue
        if word == "[" and opened == ["["] and previous != "[" and marks["["] > marks["]"]:
            repairs.append((line, "a list that starts again, and is never closed, was joined to the first"))
            marks["["] -= 1
            continue
        if token.group("string"):
            word = _repair_string(word, bool(token.group("closed")), line, repairs)
        if previous == "," and word == "{" and opened[-2:] == ["[", "{"]:
            out[previous_index] = "},"
            opened.pop()
            repairs.append((previous_line, "a missing closing brace was added"))
        elif previous == "," and word in ("]", "}", ","):
            out[previous_index] = ""
            repairs.append((previous_line, "a comma too many was dropped"))
        elif opened and previous not in "[{,:" and word not in ("]", "}", ",", ":"):
            out[previous_index] += ","
            repairs.append((previous_line, "a missing comma was added"))
        if word in ("[", "{"):
            opened.append(word)
        elif word in ("]", "}"):
            del opened[-1:]
        previous, previous_index, previous_line = word if token.group("mark") else "value", len(out), line
        out.append(word)
    return "".join(out), repairs


def _repair_string(word: str, is_closed: bool, line: int, repairs: list[tuple[int, str]]) -> str:
    if not is_closed:
        word += '"'
        repairs.append((line, "a string was closed at the end of its line"))
    if "\\" in word or "\t" in word:
        try:
            json.loads(word)
        except ValueError:
            word = _BAD_ESCAPE.sub(lambda escape: escape.group() * (2 if escape.group(1) else 1), word)
            word = word.replace("\t", "\\t")
            repairs.append((line, "a backslash or tab was escaped"))
    return word

"""Telling JavaScript from Python and from sentences, where no label does."""

import re
from collections.abc import Iterator

from apizoo.reading.excerpt import Excerpt
from apizoo.reading.python.syntax import parse_piece

# These parse as Python too.
_CLIENTS = r"\b(?:axios[.(]|JSON\.stringify\(|new URL\w*+\(|console\.log\(|fetch\([^\n]{0,300}?, ?\{\s*+\w++:)"
_STATEMENT = "|".join(
    [
        r"(?:export )?(?:const|let|var) +(?:[\w$]++(?::[^=\n]{1,80}+)?|[{\[][^=\n]{1,200}+) *+=",
        r"(?:export )?(?:(?:async )?function[ *][\w$ ]*+[(<]|(?:class|interface) \w[\w ]{0,80}+\{)",
        r"import (?:[\w*, ]{0,80}?(?:\{[^}]{0,500}+\} )?(?<= )from )?['\"]",
        r"\(async ?\(",
    ]
)
_CLIENT_CALL = r"(?:await |return )?(?:fetch\(|axios[.(]|axios\n|require\(|\$\.ajax\()"
_OF_A_CLIENT = re.compile(_CLIENTS)
_ANY_SYNTAX = re.compile(
    rf"^[ \t]{{0,40}}+(?:{_STATEMENT})|{_CLIENTS}|\bfetch\(\s*+[`'\"]|\)\s*+\.then\(", re.MULTILINE
)
_STARTS = re.compile(rf"^[ \t]{{0,8}}+(?:{_STATEMENT}|{_CLIENT_CALL}|try \{{)", re.MULTILINE)
_CLIENT_WORDS = ("fetch", "axios", "require(", "XMLHttpRequest", "$.ajax", "from '", 'from "')
_OF_PYTHON = re.compile(r"^[ \t]{0,40}+(?:def \w++\(|from [\w.]++ import |import [\w.]++(?: as \w++)?$)", re.MULTILINE)
_SENTENCE = re.compile(r"^(?:(?:[-*]|\d++\.|#++) )?\**+[A-Z][a-z']*+[,:*]*+(?: [\w`'\"(][^\n]*+|$)", re.MULTILINE)
_INLINE = re.compile(
    r"`((?:(?:const \w++ = )?await )?(?:fetch\(|axios[.(])(?:[^`\n]|`[^`\n]{0,300}+`(?=[,)])){1,2000}+)`"
)
_SCRIPT = re.compile(r"<script\b[^<>]{0,200}+>(.*?)(?:</script>|\Z)", re.DOTALL)


def is_javascript(code: Excerpt) -> bool:
    """Of a stretch of code that has no label."""
    text = code.text
    if not _ANY_SYNTAX.search(text) or _OF_PYTHON.search(text):
        return False
    return not parse_piece(code.strip()) or (bool(_STARTS.search(text)) and bool(_OF_A_CLIENT.search(text)))


def unfenced_code(text: Excerpt) -> Excerpt | None:
    """A program that makes requests and stands in no fence, without the sentences around it."""
    if not any(word in text.text for word in _CLIENT_WORDS) or not (start := _STARTS.search(text.text)):
        return None
    code = text.cut(start.start()).sub(_SENTENCE, lambda _: "")
    return code if is_javascript(code) and not _OF_PYTHON.search(text.text) else None


def inline_code(text: str) -> Iterator[tuple[int, int]]:
    """Calls to a client between backticks. One with no argument is only mentioned."""
    if "`" in text and ("fetch(" in text or "axios" in text):
        yield from (each.span(1) for each in _INLINE.finditer(text) if "/" in each[1])


def scripts(page: Excerpt) -> list[Excerpt]:
    """Those of an HTML page, or of a Vue or Svelte component."""
    return [page.cut(*each.span(1)) for each in _SCRIPT.finditer(page.text)]

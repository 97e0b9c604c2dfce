"""Telling JavaScript from Python and from sentences, where no label does."""

import re
from collections.abc import Iterator

from apizoo.reading.excerpt import Excerpt
from apizoo.reading.python.syntax import parse_piece

# The patterns are compiled when they are first needed, which for most answers is never.
# These parse as Python too.
_CLIENTS = r"(?<![\w.])(?:axios[.(]|JSON\.stringify\(|new URL\w*+\(|console\.log\(|fetch\([^\n]{0,300}?, ?\{\s*+\w++:)"
_STATEMENT = "|".join(
    [
        r"(?:export )?(?:const|let|var) +(?:[\w$]++(?::[^=\n]{1,80}+)?|[{\[][^=\n]{1,200}+) *+=",
        r"(?:export )?(?:(?:async )?function[ *][\w$ ]*+[(<]|(?:class|interface) \w[\w ]{0,80}+\{)",
        r"import (?:[\w*, ]{0,80}?(?:\{[^}]{0,500}+\} )?(?<= )from )?['\"]",
        r"\(async ?\(",
    ]
)
_CLIENT_CALL = r"(?:await |return )?(?:fetch\(|axios[.(]|axios\n|require\(|\$\.ajax\()"
_ANY_SYNTAX = rf"(?m)^[ \t]{{0,40}}+(?:{_STATEMENT})|{_CLIENTS}|(?<![\w.])fetch\(\s*+[`'\"]|\)\s*+\.then\("
_STARTS = rf"(?m)^[ \t]{{0,8}}+(?:{_STATEMENT}|{_CLIENT_CALL}|try \{{)"
_CLIENT_WORDS = ("fetch(", "axios", "require(", "XMLHttpRequest", "$.ajax", " from '", ' from "')
_WORDS = (*_CLIENT_WORDS, "const ", "let ", "var ", "function", ";\n", "JSON.", "console.", ".then(")
_OF_PYTHON = r"def \w++\(|from [\w.]++ import |import [\w.]++(?: as \w++)?$"
_OF_ANOTHER = rf"(?m)^[ \t]{{0,40}}+(?:{_OF_PYTHON}|(?:\$ )?curl |(?:GET|POST|PUT|PATCH|DELETE) [/h])"
_SENTENCE = r"(?m)^(?:(?:[-*]|\d++\.|#++) )?\**+[A-Z][a-z']*+[,:*]*+(?: [\w`'\"(][^\n]*+|$)"
_INLINE = r"`((?:(?:const \w++ = )?await )?(?:fetch\(|axios[.(])(?:[^`\n]|`[^`\n]{0,300}+`(?=[,)])){1,2000}+)`"
_SCRIPT = r"(?s)<script\b[^<>]{0,200}+>(.*?)(?:</script>|\Z)"


def is_javascript(code: Excerpt) -> bool:
    """Of a stretch of code that has no label."""
    text = code.text
    if not any(map(text.__contains__, _WORDS)) or not re.search(_ANY_SYNTAX, text) or re.search(_OF_ANOTHER, text):
        return False
    return not parse_piece(code.strip()) or (bool(re.search(_STARTS, text)) and bool(re.search(_CLIENTS, text)))


def unfenced_code(text: Excerpt) -> Excerpt | None:
    """A program that makes requests and stands in no fence, without the sentences around it."""
    if not any(map(text.text.__contains__, _CLIENT_WORDS)) or not (start := re.search(_STARTS, text.text)):
        return None
    code = text.cut(start.start()).sub(re.compile(_SENTENCE), lambda _: "")
    return code if is_javascript(code) and not re.search(_OF_ANOTHER, text.text) else None


def inline_code(text: str) -> Iterator[tuple[int, int]]:
    """Calls to a client between backticks. One with no argument is only mentioned."""
    if "`" in text and ("fetch(" in text or "axios" in text):
        yield from (each.span(1) for each in re.finditer(_INLINE, text) if "/" in each[1])


def scripts(page: Excerpt) -> list[Excerpt]:
    """Those of an HTML page, or of a Vue or Svelte component."""
    return [page.cut(*each.span(1)) for each in re.finditer(_SCRIPT, page.text)]

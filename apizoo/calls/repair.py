"""Repairing the calls in catalog rows. Answers never get these repairs."""

import re
import shlex

from apizoo.calls.call import Call
from apizoo.calls.damage import strip_stray_quotes
from apizoo.calls.syntax import STRING, parse

_UNQUOTED_ID = re.compile(rf"{STRING}|(?<=[(=,])(?P<gap> *)(?P<id>\w[\w.@]*(?:[/-][\w.@]+)+)(?= *[,)])")
_KEYWORD_BEFORE_POSITIONAL = re.compile(r"""(?<=[(,])( *)\w+=(?=(?:'[^']*'|"[^"]*") *, *['"])""")
_COMMAND = re.compile(r"[ \t]*+(?:[$!] ?)?(?=[\w./-]++ +--?\w)")


def repair_call(source: str) -> str:
    """Undo a stray full stop, a stray or lost quote, an unquoted id, and a positional after a keyword."""
    source = strip_stray_quotes(source.strip())
    if read_command(source):
        return source
    if source.endswith(")."):
        source = source[:-1]
    if source.count("'") == 1 and source.endswith(")") and '"' not in source:
        source = source[:-1] + "')"
    source = _UNQUOTED_ID.sub(_quote_id, source)
    if _KEYWORD_BEFORE_POSITIONAL.search(source) and parse(source) is None:
        source = _KEYWORD_BEFORE_POSITIONAL.sub(r"\1", source)
    return source


def _quote_id(match: re.Match[str]) -> str:
    name = match.group("id")
    if name is None or not re.search("[A-Za-z]{2}", name):  # a string already, or arithmetic
        return match.group()
    return f"{match.group('gap')}{name!r}"


def read_command(line: str) -> Call | None:
    """A shell command with options, split as a shell would."""
    start = _COMMAND.match(line)
    if not start or len(line) > 10_000 or "\n" in (line := line[start.end() :].replace("\\\n", " ")):
        return None
    try:
        program, *words = shlex.split(line.rstrip(", "), comments=True)
    except ValueError:
        return None
    return Call(program, tuple(words), origin="command", written=program)

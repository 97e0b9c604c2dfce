"""Repairing the calls in catalog rows. Answers never get these repairs."""

import re

from apizoo.calls.commands import find_shell_commands
from apizoo.calls.damage import strip_stray_quotes
from apizoo.calls.syntax import STRING, parse

_UNQUOTED_ID = re.compile(rf"{STRING}|(?<=[(=,])(?P<gap> *)(?P<id>\w[\w.@]*(?:[/-][\w.@]+)+)(?= *[,)])")
_KEYWORD_BEFORE_POSITIONAL = re.compile(r"""(?<=[(,])( *)\w+=(?=(?:'[^']*'|"[^"]*") *, *['"])""")


def repair_call(source: str) -> str:
    """Undo a stray full stop, a stray or lost quote, an unquoted id, and a positional after a keyword."""
    source = strip_stray_quotes(source.strip())
    if any(find_shell_commands(source)):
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

"""Finding calls that are not Python: shell commands, `curl`, and `GET /path`."""

import re
import shlex
from collections.abc import Iterator

from apizoo.calls.dialect import Command
from apizoo.calls.syntax import closing_bracket

HTTP_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE")

_MAX_COMMAND = 20_000
_LINE_START = r"(?:^|(?<=`)|(?<=\\n))[ \t]{0,40}+(?:[$!] ?)?"
_SHELL = re.compile(rf"{_LINE_START}(?P<command>[\w./-]{{1,200}}+ +--\w(?:\\\n|\\(?!n)|[^\n`\\])*+)", re.MULTILINE)
_CURL = re.compile(
    rf"""(?:{_LINE_START}|(?<=: )|(?<=run )|(?<=use ))(?P<command>curl(?:\.exe)?(?=[ \\])
    (?:'[^']{{0,{_MAX_COMMAND}}}+'|"(?:[^"\\]|\\.){{0,{_MAX_COMMAND}}}+"|\\[ \t]*+\n|\\.|[^\n`'"|;\\])*+)""",
    re.MULTILINE | re.VERBOSE | re.DOTALL,
)
_REQUEST_LINE = re.compile(
    rf"""(?<![\w'"/.-])\**(?P<method>{"|".join(HTTP_METHODS)})\**(?:\ request\ to|\ to)?[ \t]{{1,8}}`?
    (?P<target>(?:/|https?://|\{{|\$|<)(?:[^\s`'"\\*]|"(?=[\w-]++"))*+)`?(?:[ \t]+HTTP/[\d.]+)?""",
    re.VERBOSE,
)
_HEADERS_THEN_BODY = re.compile(
    r"(?:[ \t]*+\n[\w-]++:[ \t](?![ \t]*+[{\[])[^\n]*+)*+"
    r"(?:\s*+(?:[Bb]ody:\s*+)?(?=(?P<body>[{\[]))|\n\n(?P<form>\w++=\S*+)$)?",
    re.M,
)


def find_shell_commands(text: str) -> Iterator[Command]:
    """Commands with long options, at the start of a line or in backticks."""
    for match in _SHELL.finditer(text) if " --" in text else ():
        if words := _split(match.group("command").rstrip(", ")):
            yield Command(match.start(), match.end(), words)


def find_http_commands(text: str) -> Iterator[Command]:
    position = 0
    for match in _CURL.finditer(text) if "curl" in text else ():
        words = _split(match.group("command"))
        if any("/" in word for word in words):
            yield from _request_lines(text, position, match.start())
            yield Command(match.start(), position := match.end(), ["curl", *words[1:]])
    yield from _request_lines(text, position, len(text))


def _request_lines(text: str, position: int, limit: int) -> Iterator[Command]:
    """`METHOD target`, with the headers and the body that may follow it."""
    while line := _REQUEST_LINE.search(text, position, limit):
        rest = _HEADERS_THEN_BODY.match(text, line.end(), limit)
        assert rest
        position, body = rest.end(), rest.group("form") or ""
        # What follows a request that has no body is its response.
        if rest.group("body") and line.group("method") in ("POST", "PUT", "PATCH", "DELETE"):
            position = closing_bracket(text, rest.end(), limit) or limit
            body = text[rest.end() : position]
        target = line.group("target").rstrip(".,;:")
        if target.count(")") > target.count("("):
            target = target.rstrip(")")
        yield Command(line.start(), position, [line.group("method"), target, *filter(None, [body])])


def _split(command: str) -> list[str]:
    try:
        return shlex.split(re.sub(r"\\[ \t]*\n", " ", re.sub(r"\s#\s[^'\"]*$", "", command[:_MAX_COMMAND])))
    except ValueError:
        return []

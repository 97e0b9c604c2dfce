"""Commands: those of a shell, `curl` among them, and requests written as `GET /path`."""

import re
import shlex
from bisect import bisect_right
from collections.abc import Iterator

from apizoo.reading.excerpt import Excerpt, Span
from apizoo.reading.http import HTTP_METHODS, make_request, text_body
from apizoo.reading.limits import MAX_COMMAND
from apizoo.reading.shell_words import ShellScope
from apizoo.reading.tokens import LINE_START, STRING, closing_bracket
from apizoo.reading.uses import Command, HttpRequest

_METHODS = (*HTTP_METHODS, "QUERY")
_REST_OF_LINE = r"(?:\\\n|\\(?!n)|[^\n`\\])*+"
_WITH_OPTIONS = re.compile(rf"{LINE_START}(?P<command>[\w./-]{{1,200}}+ +--\w{_REST_OF_LINE})", re.MULTILINE)
_ANY_COMMAND = re.compile(rf"{LINE_START}(?P<command>[a-z./][\w./-]{{0,200}}+(?! *[=(:,]){_REST_OF_LINE})", re.M)
# These prepare for the code of an answer or start it, and call no API.
_SET_UP = frozenset(
    "pip pip3 pipx uv poetry conda mamba npm yarn apt apt-get brew sudo python python3 source cd export set echo "
    "import from then else fi do done".split()
)
_REQUEST_LINE = re.compile(
    rf"""(?<![\w'"/.-])\**(?P<method>{"|".join(_METHODS)})\**(?:\ request\ to|\ to)?[ \t]{{1,8}}`?
    (?P<target>(?:/|https?://|\{{|\$|<)(?:\{{[\w=/*.-]{{1,200}}+\}}|[^\s`'"\\*]|"(?=[\w-]++"))*+)
    `?(?:[ \t]+HTTP/[\d.]+)?""",
    re.VERBOSE,
)
_MAY_REQUEST = re.compile("|".join(["curl", *_METHODS]))
_HEADERS_THEN_BODY = re.compile(
    r"(?:[ \t]*+\n[\w-]++:[ \t](?![ \t]*+[{\[])[^\n]*+)*+"
    r"(?:\s*+(?:[Bb]ody:\s*+)?(?=(?P<body>[{\[]))|\n\n(?P<form>\w++=\S*+)$)?",
    re.M,
)
# A quote after a word is an apostrophe, and one after a colon holds a field's value.
_COMMENT_OR_STRING = re.compile(rf"(?<!\S)#[^\n]*+|(?:[(=,\[]\s{{0,80}}+[rbf]{{0,2}}|(?='''|\"\"\"))(?:{STRING})", re.S)


def may_hold_commands(text: str) -> bool:
    return " --" in text or bool(_MAY_REQUEST.search(text))


def find_commands(code: Excerpt, *, in_shell: bool = False) -> list[Command]:
    """Outside a shell, only a line with long options may be a command."""
    if not in_shell and " --" not in code.text:
        return []
    commands = []
    for match in (_ANY_COMMAND if in_shell else _WITH_OPTIONS).finditer(code.text):
        if words := _split(match["command"].rstrip(", ")):
            is_tentative = not in_shell or words[0] in _SET_UP
            commands.append(Command(words, code.span(*match.span("command")), is_tentative))
    return commands


def take_requests(code: Excerpt, scope: ShellScope | None) -> tuple[list[HttpRequest], Excerpt]:
    """The requests that stand outside comments and strings, and the code without them.

    `curl` is looked for only if the shell's `scope` is given. It takes in what the code defines.
    """
    quoted = [match.span() for match in _COMMENT_OR_STRING.finditer(code.text)]
    requests, taken = [], []
    for span, found in _requests(code, scope):
        before = bisect_right(quoted, span.start, key=lambda each: each[0])
        if span.start < span.end and not (before and span.start < quoted[before - 1][1]):
            requests += found
            taken.append((*span, ""))
    return requests, code.edit(taken)


def _requests(code: Excerpt, scope: ShellScope | None) -> Iterator[tuple[Span, list[HttpRequest]]]:
    position, commands = 0, []
    if scope is not None:
        from apizoo.reading.curl_commands import curl_commands

        commands = [*curl_commands(code, scope)]
    for span, found in [*commands, (Span(len(code.text), len(code.text)), [])]:
        for line, (method, url, *body) in _request_lines(code.text, position, span.start):
            command = Command([method, url, *body], code.span(*line), tentative=True)
            yield line, [make_request(command, method, url, *text_body(body))]
        yield span, found
        position = span.end


def _request_lines(text: str, position: int, limit: int) -> Iterator[tuple[Span, list[str]]]:
    """`METHOD target`, with the headers and the body that may follow it."""
    while line := _REQUEST_LINE.search(text, position, limit):
        rest = _HEADERS_THEN_BODY.match(text, line.end(), limit)
        assert rest
        position, body = rest.end(), rest["form"] or ""
        # What follows a request that has no body is its response.
        if rest["body"] and line["method"] in ("POST", "PUT", "PATCH", "DELETE", "QUERY"):
            position = closing_bracket(text, rest.end(), limit) or limit
            body = text[rest.end() : position]
        target = line["target"].rstrip(".,;:")
        if target.count(")") > target.count("("):
            target = target.rstrip(")")
        yield Span(line.start("method"), position), [line["method"], target, *filter(None, [body])]


def _split(command: str) -> list[str]:
    try:
        return shlex.split(re.sub(r"\\[ \t]*\n", " ", re.sub(r"\s#\s[^'\"]*$", "", command[:MAX_COMMAND])))
    except ValueError:
        return []

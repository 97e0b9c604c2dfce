"""Where commands and requests start, in a shell's block or among other text."""

import re
from collections.abc import Iterator
from dataclasses import replace

from apizoo.reading.damage import undo_escapes
from apizoo.reading.excerpt import Excerpt, Span
from apizoo.reading.expressions import Name
from apizoo.reading.shell.request_lines import METHODS, request_lines
from apizoo.reading.shell.script import Found, Script, ShellScope
from apizoo.reading.text.quoting import Quotes, preceded_by
from apizoo.reading.tokens import LINE_START
from apizoo.reading.uses import BrokenCall, Command, HttpRequest, Use

_COMMAND_START = rf"(?:{LINE_START}|(?<=\$\()|(?<=[|&;!{{] )|(?<=\bdo )|(?<=\bif )|(?<=\bthen )|(?<=\belse ))"
_CURL = rf"(?:{_COMMAND_START}|(?<=: )|(?<=run )|(?<=use ))(?=curl(?:\.exe)?[ \\])"
_EACH_LINE = re.compile(rf"(?:^|(?<=\\n))[ \t]*+(?:[$!%] |!(?=\w))?(?=\S)|{_CURL}", re.M)
_PROMPT = r"^[ \t]{0,40}+\$ "
_AFTER_PROMPT = re.compile(rf"{_PROMPT}|^[ \t]*+(?=#)|{_CURL}", re.M)
_HAS_PROMPT = re.compile(_PROMPT, re.M)
_FOR_CURL = re.compile(
    rf"{_CURL}|^[ \t]{{0,40}}+(?=function |[\w-]++ ?\(\))"
    r"|(?:^[ \t]{0,40}+(?:\$ )?|(?<=[;{] ))(?=(?:(?:export|local|readonly) )?\w++=)"
    rf"|{_COMMAND_START}(?=(?P<function>[\w-]++)(?![^\s;)]))",
    re.M,
)
_WITH_OPTIONS = re.compile(rf"{LINE_START}(?=[\w./-]{{1,200}}+ +--\w)", re.M)
# These prepare for the code of an answer, start it, or pass its data on. They call no API.
_AUXILIARY = frozenset(
    "pip pip3 pipx uv poetry conda mamba npm yarn apt apt-get brew sudo python python3 source . cd export set unset "
    "echo printf read test true false exit return shift local".split()
)
_SIGNS = (" --", "curl", *METHODS)
_OF_PYTHON = ("import", "from")


def take_commands(code: Excerpt, scope: ShellScope, *, in_shell: bool) -> tuple[list[Use], Excerpt]:
    """The commands and the requests, and the code without the requests.

    Outside a shell, only `curl` and a line with long options may be a command.
    """
    if in_shell:
        code = _unstored(code) if "curl" not in code.text else code
        script = Script(code, scope, in_shell=True)
        _read_lines(script, code.text, _AFTER_PROMPT if _HAS_PROMPT.search(code.text) else _EACH_LINE)
        requests, rest = _take_requests(code, script, in_shell=True)
        return [*requests, *(_of_script(each) for each in script.found if not each.requests)], rest
    script = Script(code, scope, in_shell=False)
    if "curl" in code.text:
        _read_for_curl(script, code.text, scope)
    requests, rest = _take_requests(code, script, in_shell=False)
    return [*requests, *commands_with_options(_unstored(rest))], rest


def may_hold_commands(text: str) -> bool:
    return any(map(text.__contains__, _SIGNS))


def commands_with_options(code: Excerpt) -> list[Command]:
    if " --" not in code.text:
        return []
    script = Script(code.cut(0, len(code.text.rstrip(", "))), ShellScope(), in_shell=False)
    _read_lines(script, code.text, _WITH_OPTIONS)
    return [replace(each.command, tentative=True) for each in script.found if each.is_whole]


def _unstored(code: Excerpt) -> Excerpt:
    return undo_escapes(code) if "\n" not in code.text and " --" in code.text else code


def _read_lines(script: Script, text: str, starts: re.Pattern[str]) -> None:
    position = 0
    while position < len(text) and script.may_go_on and (start := starts.search(text, position)):
        position = max(script.read_line(start.end()), start.end() + 1)


def _read_for_curl(script: Script, text: str, scope: ShellScope) -> None:
    """With the variables and functions that are defined for it. A quote in any other line may be an apostrophe."""
    position = 0
    while position < len(text) and script.may_go_on and (start := _FOR_CURL.search(text, position)):
        position, count = start.end() + 1, len(script.found)
        if not start["function"] or start["function"] in scope.functions:
            script.read_line(start.end())
            position = max([position, *(each.span.end for each in script.found[count:] if each.requests)])


def _of_script(found: Found) -> Command | BrokenCall:
    """Any other line with an unclosed quote may be output."""
    program = found.command.words[0]
    if program == "curl" and not found.is_whole:
        return BrokenCall(Name(program), found.command.span)
    return replace(
        found.command, tentative=program in _OF_PYTHON, auxiliary=program in _AUXILIARY or not found.is_whole
    )


def _take_requests(code: Excerpt, script: Script, *, in_shell: bool) -> tuple[list[HttpRequest], Excerpt]:
    requests: list[HttpRequest] = []
    taken, position, quotes = [], 0, Quotes(code.text)
    for span, found, is_line in _requests_in_order(code, script):
        if (in_shell and not is_line) or not _is_quoted(quotes, code.text, span.start):
            requests += found
            if span.end > position:
                taken.append((max(span.start, position), span.end, ""))
                position = span.end
    return requests, code.edit(taken)


def _requests_in_order(code: Excerpt, script: Script) -> Iterator[tuple[Span, list[HttpRequest], bool]]:
    """Each with whether it is written as `GET /path`.

    A function's requests stand at each call to it, or where nothing calls it, in its body.
    """
    position = 0
    for each in sorted((each for each in script.found if each.requests), key=lambda each: each.span):
        yield from ((span, [request], True) for span, request in request_lines(code, position, each.span.start))
        yield each.span, [] if script.is_called(each.owner) else each.requests, False
        position = max(position, each.span.end)
    yield from ((span, [request], True) for span, request in request_lines(code, position, len(code.text)))


def _is_quoted(quotes: Quotes, text: str, index: int) -> bool:
    """In a comment, or in a string of a program. A quote after a colon holds a field's value."""
    quote = quotes.around(index)
    if not quote or quote.kind != "string":
        return bool(quote and quote.kind == "comment")
    return text.startswith(("'''", '"""'), quote.start) or preceded_by(r"[(=,\[]\s*+\Z", text, quote.start)

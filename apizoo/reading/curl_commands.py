"""Finding the `curl` commands of a script, and the variables that it sets for them."""

import re
from collections.abc import Iterator

from apizoo.reading.curl import read_curl
from apizoo.reading.excerpt import Excerpt, Span
from apizoo.reading.limits import MAX_COMMAND
from apizoo.reading.shell_words import read_word, split_command
from apizoo.reading.tokens import LINE_START
from apizoo.reading.uses import Command, HttpRequest

_SCAN_BUDGET = 20  # times the text: a quote or a bracket that is never closed makes each later line scan on
_CURL = rf"(?:{LINE_START}|(?<=: )|(?<=run )|(?<=use )|(?<=\$\()|(?<=[|&;!] )|(?<=\bdo )|(?<=\bif )|(?<=\bthen ))"
_CURL_OR_ASSIGNMENT = re.compile(
    rf"{_CURL}(?P<curl>curl(?:\.exe)?)(?=[ \\])|^[ \t]{{0,40}}+(?:\$ )?(?:(?:export|local|readonly) )?(?P<name>\w++)=",
    re.M,
)
# An array of headers leaves the request as it is. Any other may hold any option.
_ELISION = re.compile(r"(?i)\.\.\.|…|\$@|\$\{(?!\w*?(?:header|auth))\w++\[@\]\}")
_STRAY_OPTION = re.compile(r"\n[ \t]*+--?[A-Za-z]")  # the line before it lacks its backslash


def curl_commands(code: Excerpt, variables: dict[str, str]) -> Iterator[tuple[Span, list[HttpRequest]]]:
    position, budget = 0, _SCAN_BUDGET * len(code.text)
    while budget > 0 and (match := _CURL_OR_ASSIGNMENT.search(code.text, position)):
        position = match.end()
        if match["name"]:
            value, end = read_word(code.text, position, variables)
            variables[match["name"]] = "" if code.text.startswith("(", position) else value or ""  # no array is read
            budget -= end - position
        elif command := split_command(code.text, position, variables):
            span = Span(match.start("curl"), command.end)
            source = Command(["curl", *command.words], code.span(*span))
            is_elided = bool(_STRAY_OPTION.match(code.text, command.end)) or any(map(_ELISION.fullmatch, command.words))
            if found := read_curl(source, command.standard_input, is_elided=is_elided):
                yield span, found
                position = command.end
            else:
                budget -= command.end - position
        else:
            budget -= min(MAX_COMMAND, len(code.text) - position)

"""Finding the `curl` commands of a script, through the variables and functions that it defines for them."""

import re
from collections import ChainMap
from collections.abc import Iterator, MutableMapping, Sequence
from dataclasses import replace

from apizoo.reading.curl import read_curl
from apizoo.reading.excerpt import Excerpt, Span
from apizoo.reading.limits import MAX_COMMAND
from apizoo.reading.shell_words import ShellScope, Words, read_word, split_command
from apizoo.reading.tokens import LINE_START
from apizoo.reading.uses import Command, HttpRequest

Found = tuple[Span, list[HttpRequest]]

_SCAN_BUDGET = 20  # times the text: a quote or a bracket that is never closed makes each later line scan on
_DEEPEST_CALL = 5
_START = rf"(?:{LINE_START}|(?<=\$\()|(?<=[|&;!{{] )|(?<=\bdo )|(?<=\bif )|(?<=\bthen )|(?<=\belse ))"
_STATEMENT = re.compile(
    rf"(?:{_START}|(?<=: )|(?<=run )|(?<=use ))(?P<curl>curl(?:\.exe)?)(?=[ \\])"
    r"|^(?P<indent>[ \t]{0,40}+)(?:function |(?=[\w-]++ ?\(\)))(?P<function>[\w-]++)(?: ?\(\))?\s{0,9}+\{(?=\s)"
    r"|(?:^[ \t]{0,40}+(?:\$ )?|(?<=[;{] ))(?:(?:export|local|readonly) )?(?P<name>\w++)="
    rf"|{_START}(?P<word>[\w-]++)(?![^\s;)])",
    re.M,
)
_NEXT_ASSIGNMENT = re.compile(r" (\w++)=")
_ARGUMENTS = re.compile(r"\$\{?[@*](?::(\d))?\}?")
# An array of headers leaves the request as it is. Any other may hold any option.
_ELISION = re.compile(rf"(?i)\.\.\.|…|{_ARGUMENTS.pattern}|\$\{{(?!\w*?(?:header|auth))\w++\[@\]\}}")
_STRAY_OPTION = re.compile(r"\n[ \t]*+--?[A-Za-z]")  # the line before it lacks its backslash


def curl_commands(code: Excerpt, scope: ShellScope) -> Iterator[Found]:
    """A function's requests stand at each call to it, or where nothing calls it, in its body."""
    script = _Script(scope.functions, _SCAN_BUDGET * len(code.text))
    for (span, requests), owner in [*script.follow(code, scope.variables)]:
        yield span, [] if owner in script.called else requests


class _Script:
    def __init__(self, functions: dict[str, str], budget: int) -> None:
        self.called: set[str] = set()
        self._functions = functions
        self._budget = budget
        self._depth = 0

    def follow(
        self, code: Excerpt, variables: MutableMapping[str, str], arguments: Sequence[str] | None = None
    ) -> Iterator[tuple[Found, str]]:
        """Each command that makes requests, with the function whose body it stands in."""
        text, position, owner, owner_end = code.text, 0, "", 0
        while self._budget > 0 and (match := _STATEMENT.search(text, position)):
            position, word = match.end(), match["curl"] or match["word"]
            known = ChainMap({str(number): each for number, each in enumerate(arguments or (), 1)}, variables)
            if match["function"]:
                owner, owner_end = match["function"], self._define(match)
            elif match["name"]:
                self._assign(match, variables, known)
            elif word == "shift" and arguments:
                count = text[position + 1 : position + 2]
                arguments = arguments[int(count) if count.isdecimal() else 1 :]
            elif match["curl"] or word in self._functions:
                if not (command := split_command(text, position, known)):
                    self._budget -= min(MAX_COMMAND, len(text) - position)
                    continue
                span = Span(position - len(word), command.end)
                source = Command([word, *_with_arguments(command.words, arguments)], code.span(*span))
                if found := _curl(source, command, text) if match["curl"] else self._call(source, variables):
                    yield (span, found), owner if position < owner_end else ""
                    position = command.end
                else:
                    self._budget -= command.end - position

    def _define(self, opening: re.Match[str]) -> int:
        """Gives the end of its body."""
        closing = re.compile(rf"; *\}}[ \t]*$|^{opening['indent']}\}}[ \t]*$", re.M)
        found = closing.search(opening.string, opening.end(), opening.end() + MAX_COMMAND)
        end = found.start() if found else min(len(opening.string), opening.end() + MAX_COMMAND)
        self._budget -= end - opening.end()
        if found:
            self._functions[opening["function"]] = opening.string[opening.end() : end]
        return end if found else 0

    def _assign(self, match: re.Match[str], variables: MutableMapping[str, str], known: ChainMap[str, str]) -> None:
        text, name, position = match.string, match["name"], match.end()
        while self._budget > 0:
            value, end = read_word(text, position, known)
            variables[name] = "" if text.startswith("(", position) else value or ""  # no array is read
            self._budget -= end - position
            if not (following := _NEXT_ASSIGNMENT.match(text, end)):
                return
            name, position = following[1], following.end()

    def _call(self, source: Command, variables: MutableMapping[str, str]) -> list[HttpRequest]:
        name, *arguments = source.words
        body = self._functions[name]
        self._budget -= len(body)
        if self._depth >= _DEEPEST_CALL or self._budget <= 0:
            return []
        self._depth += 1
        sent = [
            each for (_, found), _ in self.follow(Excerpt(body), ChainMap({}, variables), arguments) for each in found
        ]
        self._depth -= 1
        if self._budget > 0:
            self.called.add(name)
        # Tests are not followed, and a helper often has one branch with a body and one without.
        with_body = {(each.method, each.url) for each in sent if each.body is not None}
        kept = (each for each in sent if each.body is not None or (each.method, each.url) not in with_body)
        return [replace(each, source=source) for each in kept]


def _curl(source: Command, command: Words, text: str) -> list[HttpRequest]:
    is_elided = bool(_STRAY_OPTION.match(text, command.end)) or any(map(_ELISION.fullmatch, source.words))
    return read_curl(source, command.standard_input, is_elided=is_elided)


def _with_arguments(words: Sequence[str], arguments: Sequence[str] | None) -> Iterator[str]:
    """With a function's arguments in place of `"$@"`."""
    for word in words:
        if arguments is not None and (rest := _ARGUMENTS.fullmatch(word)):
            yield from arguments[max(int(rest[1] or 1), 1) - 1 :]
        else:
            yield word

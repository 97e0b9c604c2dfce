"""The commands of a script, in pipes, lists, substitutions, loops and functions, and the requests that they make."""

import re
from collections import ChainMap
from collections.abc import Iterator, MutableMapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from apizoo.reading.excerpt import Excerpt, Span
from apizoo.reading.limits import MAX_COMMAND
from apizoo.reading.shell.curl import read_curl
from apizoo.reading.shell.words import SPACE, UNKNOWN_OUTPUT, Lexer, UnclosedError, Words
from apizoo.reading.tokens import JSON_STRING
from apizoo.reading.uses import Command, HttpRequest

_SCAN_BUDGET = 20  # times the text: a quote or a bracket that is never closed makes each later line scan on
_COST_OF_A_CALL = 50
_DEEPEST_CALL = 5
_DEEPEST_SUBSTITUTION = 20

_BETWEEN = re.compile(
    r"#[^\n]*+|(?P<line>\n|\\n)|(?P<joint>\|\||&&|\|&?)|[;&]|\(\([^\n]{0,200}?\)\)|(?P<open>\()|(?P<close>\))"
)
_FUNCTION = re.compile(r"(?:function |(?=[\w-]++ ?\(\)))(?P<name>[\w-]++)(?: ?\(\))?\s{0,9}+\{(?=\s)")
# Reserved words, and the programs that only start the command after them.
_PREFIX = re.compile(
    r"(?:if|then|elif|else|fi|while|until|do|done|esac|[!{}])(?![^\s;)])|(?:sudo|time|exec|nohup|command|env) (?!-)"
    r"|(?:export|local|readonly|declare)(?: -\w++)? (?=\w++=)"
)
_HEADER = re.compile(r"(?:for|select) (?:(?P<variable>\w++)(?: in\b)?|(?=\(\())|(?P<case>case) \S++ in\b")
_CASE_PATTERN = re.compile(r"[^\s()]++(?: \| [^\s()]++)*+\)")
_ASSIGNMENT = re.compile(r"(?P<name>\w++)\+?=(?P<array>\()?")
_IN_ARRAY = re.compile(r"(?:\s|#[^\n]*+)++")
_ARRAY_END = re.compile(r"\)")
_TEST = re.compile(r"\[\[?(?= )")
_IN_TEST = re.compile(r"&&|\|\||[()]")
# Anything else is output, a sentence or another language.
_PROGRAM = re.compile(
    r"""(?:[a-z./~]|[A-Z][a-z]++-[A-Z]|"?\$\{?[A-Za-z_])[\w./}"-]{0,200}+(?! *[=(:,])(?![^\s;|&)<>`\\])"""
)
_ARGUMENTS = re.compile(r"\$\{?[@*](?::(\d))?\}?")
# An array of headers leaves the request as it is. Any other may hold any option.
_ELISION = re.compile(rf"(?i)\.\.\.|…|{_ARGUMENTS.pattern}|\$\{{(?!\w*?(?:header|auth))\w++\[@\]\}}")
_STRAY_OPTION = re.compile(r"[ \t]*+\n[ \t]*+--?[A-Za-z]")  # the line before it lacks its backslash
_JQ_KEY = re.compile(rf"{JSON_STRING}|(?<=[{{,])\s*+(\w++)(?=\s*+:)")


@dataclass(slots=True)
class ShellScope:
    """What the blocks of an answer have defined so far."""

    variables: MutableMapping[str, str] = field(default_factory=dict)
    functions: dict[str, str] = field(default_factory=dict)  # their bodies


class Found(NamedTuple):
    span: Span  # in the text that was read
    command: Command
    requests: list[HttpRequest]
    owner: str  # the function in whose body it stands
    is_whole: bool = True  # else only its program is known


@dataclass(slots=True)
class _Work:
    """What the readers of a script and of the functions that it calls share."""

    budget: int
    called: set[str] = field(default_factory=set)


class Script:
    def __init__(self, code: Excerpt, scope: ShellScope, *, in_shell: bool, caller: "Script | None" = None) -> None:
        self._code, self._scope = code, scope
        self._work: _Work = caller._work if caller else _Work(_SCAN_BUDGET * len(code.text))
        self._calls_deep: int = caller._calls_deep + 1 if caller else 0
        self._arguments: Sequence[str] | None = None
        self._positional: dict[str, str] = {}
        variables = ChainMap(self._positional, scope.variables)
        self._lexer = Lexer(code.text, variables, self._substitution, has_backticks=in_shell)
        self._owner, self._owner_end = "", 0
        self._substitutions_deep, self._has_case = 0, False
        self.found: list[Found] = []

    @property
    def may_go_on(self) -> bool:
        return self._work.budget > 0

    def is_called(self, function: str) -> bool:
        return function in self._work.called

    def read_line(self, position: int) -> int:
        """Read the commands that are joined to the one at `position`, and say how far that went."""
        self._lexer.start_at(position)
        self._substitutions_deep = 0
        try:
            self._read_list()
        except UnclosedError:
            self._work.budget -= min(MAX_COMMAND, len(self._code.text) - position)
            return max([position, *(each.span.end for each in self.found[-1:])])
        self._lexer.skip_here_documents()
        self._work.budget -= self._lexer.position - position
        return self._lexer.position

    def _read_list(self, *, in_brackets: bool = False) -> str | None:
        """Gives what its last command prints, if that is known."""
        lexer, brackets, joint, output = self._lexer, 0, "", None
        while lexer.take(SPACE):
            start = lexer.position
            if not (between := lexer.take(_BETWEEN)):
                output, joint = self._read_command(output if joint == "|" else None), ""
                if lexer.position == start:
                    break
            elif between["line"]:
                if not joint and not in_brackets:
                    lexer.position = start
                    break
                lexer.skip_here_documents()
            elif between["joint"]:
                joint = between[0]
            elif between["open"]:
                brackets += 1
            elif between["close"]:
                if in_brackets and not brackets:
                    break
                brackets = max(0, brackets - 1)
        return output

    def _substitution(self) -> str:
        if self._substitutions_deep == _DEEPEST_SUBSTITUTION:
            raise UnclosedError
        self._substitutions_deep += 1
        output = self._read_list(in_brackets=True)
        self._substitutions_deep -= 1
        return output or UNKNOWN_OUTPUT

    def _read_command(self, piped: str | None) -> str | None:
        """Or what stands before one. Gives what it prints, if that is known."""
        lexer = self._lexer
        if lexer.take(_PREFIX) or (self._has_case and lexer.take(_CASE_PATTERN)):
            return None
        if opening := lexer.take(_FUNCTION):
            self._define(opening)
        elif header := lexer.take(_HEADER):
            self._read_header(header)
        elif assignment := lexer.take(_ASSIGNMENT):
            self._scope.variables[assignment["name"]] = self._array() if assignment["array"] else lexer.word()
        elif lexer.take(_TEST):
            while lexer.words().words[-1:] not in (["]"], ["]]"]) and lexer.take(_IN_TEST):
                pass
        elif program := lexer.peek(_PROGRAM):
            try:
                return self._run(lexer.words(), piped)
            except UnclosedError:
                span = Span(*program.span())
                self.found.append(Found(span, Command([program[0]], self._code.span(*span)), [], "", is_whole=False))
                raise
        elif self._substitutions_deep:  # its bracket is still to be closed
            lexer.words()
        return None

    def _define(self, opening: re.Match[str]) -> None:
        text, start = opening.string, opening.end()
        line = text[text.rfind("\n", 0, opening.start()) + 1 : opening.start()]
        indent = line if line.isspace() else ""
        closing = re.compile(rf"; *\}}[ \t]*$|^{indent}\}}[ \t]*$", re.M).search(text, start, start + MAX_COMMAND)
        self._work.budget -= (closing.start() if closing else min(len(text), start + MAX_COMMAND)) - start
        if closing:
            self._owner, self._owner_end = opening["name"], closing.start()
            self._scope.functions[self._owner] = text[start : closing.start()]

    def _read_header(self, header: re.Match[str]) -> None:
        if header["case"]:
            self._has_case = True
        elif header["variable"]:
            self._scope.variables[header["variable"]] = ""
            self._lexer.words()

    def _array(self) -> str:
        """Its items are not kept."""
        while self._lexer.words() and self._lexer.take(_IN_ARRAY):
            pass
        self._lexer.take(_ARRAY_END)
        return ""

    def _run(self, written: Words, piped: str | None) -> str | None:
        if not (words := [*self._with_arguments(written.words)]):
            return None
        span, standard_input = Span(written.spans[0].start, written.end), written.standard_input or piped
        word_spans = tuple(self._code.span(*each) for each in written.spans)
        command, requests = Command(words, self._code.span(*span), word_spans=word_spans), []
        if words[0] in self._scope.functions and words[0] != "curl":
            if not (requests := self._call(command)):
                return None
        elif words[0] in ("curl", "curl.exe"):
            is_elided = bool(_STRAY_OPTION.match(self._code.text, written.end)) or any(map(_ELISION.fullmatch, words))
            requests = read_curl(command, standard_input, is_elided=is_elided)
        elif words[0] == "shift" and self._arguments:
            count = words[1] if words[1:] and words[1].isdecimal() else "1"
            self._set_arguments(self._arguments[int(count[:3]) :])
        self.found.append(Found(span, command, requests, self._owner if span.start < self._owner_end else ""))
        return _output(words, standard_input)

    def _call(self, source: Command) -> list[HttpRequest]:
        name, *arguments = source.words
        if self._calls_deep >= _DEEPEST_CALL or not self.may_go_on:
            return []
        body = self._scope.functions[name]
        self._work.budget -= len(body) + _COST_OF_A_CALL
        scope = ShellScope(ChainMap({}, self._scope.variables), self._scope.functions)
        function = Script(Excerpt(body), scope, in_shell=True, caller=self)
        function._set_arguments(arguments)
        position = 0
        while position < len(body) and self.may_go_on:
            position = body.find("\n", function.read_line(position)) + 1 or len(body)
        if self.may_go_on:
            self._work.called.add(name)
        # Tests are not followed, and a helper often has one branch with a body and one without.
        sent = [request for each in function.found for request in each.requests]
        with_body = {(each.method, each.url) for each in sent if each.body is not None}
        kept = (each for each in sent if each.body is not None or (each.method, each.url) not in with_body)
        return [replace(each, source=source) for each in kept]

    def _set_arguments(self, arguments: Sequence[str]) -> None:
        self._arguments = arguments
        self._positional.clear()
        self._positional.update((str(number), each) for number, each in enumerate(arguments, 1))

    def _with_arguments(self, words: Sequence[str]) -> Iterator[str]:
        """With a function's arguments in place of `"$@"`."""
        for word in words:
            if self._arguments is not None and (rest := _ARGUMENTS.fullmatch(word)):
                yield from self._arguments[max(int(rest[1] or 1), 1) - 1 :]
            else:
                yield word


def _output(words: Sequence[str], standard_input: str | None) -> str | None:
    """What the commands that are used to write a request's body print."""
    match words:
        case ["cat"]:
            return standard_input
        case ["echo", str(text)] if text.startswith(("{", "[")):
            return text
        case ["jq", *_, str(program)] if program.lstrip().startswith("{"):
            return _JQ_KEY.sub(lambda key: f'"{key[1]}"' if key[1] else key.group(), program.strip())
    return None

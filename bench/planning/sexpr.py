"""PDDL's nested lists, each with its line."""

import re
from pathlib import Path

from apizoo import InputError

_TOKEN = re.compile(r";[^\n]*|[()\n]|[^\s();]+")
_MAX_DEPTH = 100


class Form(list["str | Form"]):
    def __init__(self, path: Path, line: int) -> None:
        super().__init__()
        self.path = path
        self.line = line

    @property
    def head(self) -> str:
        return self[0] if self and isinstance(self[0], str) else ""

    def error(self, cause: str) -> InputError:
        return InputError(cause, self.path, self.line)

    def words(self, start: int = 0) -> list[str]:
        if not all(isinstance(item, str) for item in self[start:]):
            raise self.error(f"({self.head} ...) takes names, not lists")
        return [str(item) for item in self[start:]]

    def forms(self, start: int = 1) -> list["Form"]:
        if stray := next((item for item in self[start:] if isinstance(item, str)), None):
            raise self.error(f"expected a list in brackets, found '{stray}'")
        return [item for item in self[start:] if isinstance(item, Form)]


def parse_definition(text: str, path: Path, kind: str) -> list[Form]:
    """The sections of `(define (KIND name) ...)`."""
    line = 1
    opened = [Form(path, line)]
    for token in _TOKEN.findall(text.lower()):
        if token == "\n":
            line += 1
        elif token == "(":
            opened.append(Form(path, line))
            opened[-2].append(opened[-1])
            if len(opened) > _MAX_DEPTH:
                raise InputError(f"it nests deeper than {_MAX_DEPTH} levels", path, line)
        elif token == ")":
            opened.pop()
            if not opened:
                raise InputError("this ')' closes nothing", path, line)
        elif token[0] != ";":
            opened[-1].append(token)
    if len(opened) > 1:
        raise opened[-1].error("this '(' is never closed")
    definition = opened[0][0] if len(opened[0]) == 1 else None
    sections = definition.forms() if isinstance(definition, Form) and definition.head == "define" else []
    if not sections or sections[0].head != kind:
        raise InputError(f"not a PDDL {kind}: expected one (define ({kind} ...) ...)", path, 1)
    return sections[1:]

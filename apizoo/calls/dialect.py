"""What a catalog adds to Python's syntax. Such text is respelled as Python, and spelled back after parsing."""

import json
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from apizoo.calls.call import is_plain_name
from apizoo.calls.syntax import STRING

COMMAND = "_odd_command"

_PREFIX = "_odd_name_"
_CANDIDATE = re.compile(
    rf"{STRING}|(?<=\)\.)(?P<method>\w++)(?=\()|(?<![\w.$@-])(?!\.)(?P<name>[\w.$@/\[\]-]++)(?=\(|\s*+=(?!=))"
)


@dataclass(frozen=True, slots=True)
class Command:
    """A call that is not Python, such as a shell command, and where it stands in the text."""

    start: int
    end: int
    words: list[str]


@dataclass(frozen=True)
class Dialect:
    knows: Callable[[str], bool] = field(default=lambda callee: False)  # whether a callee is in the catalog's reach
    names: Iterable[str] = ()  # of its callees and parameters, some of which Python may be unable to spell
    find_commands: Callable[[str], Iterable[Command]] | None = None
    receivers: Collection[str] = ()  # variables that mean the catalog's client, whatever they are bound to
    with_attributes: Collection[str] = ()  # call chains on which reading an attribute is a use of the API
    sessions: Collection[str] = ()  # callees whose result `with` binds as it is

    def mangle(self, source: str) -> str:
        """Respell commands, and declared names such as `from=` and `get-weather(`, so that they parse."""
        if self.find_commands:
            pieces, position = [], 0
            for command in self.find_commands(source):
                pieces += [source[position : command.start], f"{COMMAND}({_mangled(json.dumps(command.words))})"]
                position = command.end
            source = "".join(pieces) + source[position:]
        return _CANDIDATE.sub(self._mangle_name, source) if self._odd_names else source

    @cached_property
    def _odd_names(self) -> set[str]:
        return {name for name in self.names if not all(map(is_plain_name, name.split(".")))} | {
            name for name in self.names if "." in name and "(" not in name and not self.knows(name)
        }

    def _mangle_name(self, match: re.Match[str]) -> str:
        name = match.group("name") or match.group("method")
        return _mangled(name) if name in self._odd_names else match.group()


def _mangled(text: str) -> str:
    return _PREFIX + text.encode(errors="replace").hex()


def unmangle(name: str) -> str:
    try:
        return bytes.fromhex(name.removeprefix(_PREFIX)).decode() if name.startswith(_PREFIX) else name
    except ValueError:
        return name


def command_words(name: str) -> list[str]:
    """The words of a respelled command; none if an answer only imitates one."""
    try:
        words = json.loads(unmangle(name))
    except (ValueError, RecursionError):
        return []
    return words if isinstance(words, list) and all(isinstance(word, str) for word in words) else []


PLAIN = Dialect()

"""What a catalog adds to Python's syntax."""

import re
from collections.abc import Callable, Iterable

from apizoo.calls.call import Call, is_plain_name
from apizoo.calls.syntax import STRING

_MANGLED = re.compile(r"_odd_name_([0-9a-f]+)")
_CANDIDATE = re.compile(rf"{STRING}|(?<![\w.$-])(?P<name>[\w.$/\[\]-]++)(?=\(|\s*+=(?!=))")


class Dialect:
    """The callees a catalog knows, its names that Python cannot spell, and its calls that are not Python."""

    def __init__(
        self,
        knows: Callable[[str], bool] = lambda callee: False,
        names: Iterable[str] = (),
        read_command: Callable[[str], Call | None] | None = None,
    ) -> None:
        self.knows = knows
        self.read_command = read_command
        self._odd_names = {name for name in names if not all(map(is_plain_name, name.split(".")))}

    def mangle(self, source: str) -> str:
        """Respell declared names such as `from=` and `get-weather(`, so that they parse."""
        return _CANDIDATE.sub(self._mangle_one, source) if self._odd_names else source

    def _mangle_one(self, match: re.Match[str]) -> str:
        name = match.group("name")
        return f"_odd_name_{name.encode().hex()}" if name in self._odd_names else match.group()


def unmangle(name: str) -> str:
    match = _MANGLED.fullmatch(name) if name.startswith("_odd") else None
    if not match or len(match.group(1)) % 2:
        return name
    return bytes.fromhex(match.group(1)).decode(errors="replace")


PLAIN = Dialect()

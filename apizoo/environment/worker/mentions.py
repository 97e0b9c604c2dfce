"""What a package's text says, read without importing or parsing it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from .objects import TEST_CODE
from .sources import locations

_STORED = re.compile(r"\.(?<!\bself\.)(\w+)(?:, [\w.]+)* =[^=]")
_SET_BY_NAME = re.compile(r"""(?:setattr|add_to_class|register\w*)\((?:[^,()\n]+,\s*)?["'](\w+)""")
_REGISTERED = re.compile(r"@[\w.]*(?:register\w*method|patch|add_method)\b.*\s+(?:@.*\s+)*def (\w+)")
_CLASS = re.compile(r"\nclass (\w+)(?:\[.*\])?\(([^)]*)\)")


def texts(package: str) -> Iterator[tuple[str, str]]:
    """Each of its modules, tests aside, by name. A package may also be given by its path."""
    for root in [Path(package).with_suffix("")] if os.sep in package else locations(package):
        files = [root.with_name(f"{root.name}.py")]
        for folder, inner, names in os.walk(root):
            inner[:] = sorted(name for name in inner if name.isidentifier() and name not in TEST_CODE)
            files += [Path(folder, name) for name in sorted(names) if name.endswith(".py")]
        for file in files:
            with suppress(OSError):
                module = ".".join(file.relative_to(root.parent).with_suffix("").parts).removesuffix(".__init__")
                yield module, file.read_text("utf-8", "replace")


class Mentions:
    def __init__(self, package: str) -> None:
        self.set_from_outside: set[str] = set()  # attributes that it gives to objects other than `self`
        self.subclasses: dict[str, list[tuple[str, str]]] = {}  # by a base's bare name, each module and class
        for module, text in texts(package):
            for pattern in (_STORED, _SET_BY_NAME, _REGISTERED):
                self.set_from_outside.update(pattern.findall(text))
            for name, bases in _CLASS.findall(text):
                for base in re.findall(r"\w+", bases):
                    self.subclasses.setdefault(base, []).append((module, name))


mentions = cache(Mentions)


@cache
def _whole_text(package: str) -> str:
    return "\n".join(text for _, text in texts(package))


def has_word(package: str, word: str) -> bool:
    """Whether the word stands anywhere in it, if only at the end of a longer name."""
    return bool(re.search(rf"{re.escape(word)}(?:(?<!\w)|\b)", _whole_text(package)))

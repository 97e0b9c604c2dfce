"""Reading a plan as models write one: a numbered list, `stack(B, A)` or `(stack b a)`, fenced or in prose."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from apizoo.reading.answer import Answer
from apizoo.reading.fences import fenced_blocks
from bench.planning.model import Problem

_MARKER = re.compile(r"\s*+(?:[-*\u2022]\s++|\**+(?:step\s*+)?\(?\d++(?:\.\d++)?\s*+[.):]\**+\s*+)++", re.IGNORECASE)
_BRACKETED = re.compile(r"(?<![\w-])(?P<callee>[^\W\d][\w-]*+)?(?P<gap> ?)\((?P<inside>[^()]{0,300}+)\)")
_WORD = re.compile(r"\w[\w-]*+")
_FILLER = frozenset("the block object room on onto top of from to in into at with and up down then table".split())
_WORDS_IN_A_NAME = 3


@dataclass(frozen=True)
class Step:
    action: str
    arguments: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.action}({', '.join(self.arguments)})"


def read_plan(text: str, problem: Problem) -> list[Step]:
    """The steps of the last fenced plan; failing that, of the list; failing that, of the whole text."""
    text, reader = Answer.of(text).text, _LineReader(problem)
    blocks = [steps for start, end, _ in fenced_blocks(text) if (steps := reader.read(text[start:end]))]
    if any(len(steps) > 1 for steps in blocks):
        return next(steps for steps in reversed(blocks) if len(steps) > 1)
    return reader.read(text)


def _key(name: str) -> str:
    """`pick-up`, `Pick up` and `pickup` are one name."""
    return re.sub(r"[\s_'\"`*-]", "", name.lower())


class _Names:
    def __init__(self, names: Iterable[str]) -> None:
        self._exact = set(names)
        self._by_key = {_key(name): name for name in sorted(self._exact)}

    def find(self, written: str) -> str | None:
        plain = written.lower().strip(" '\"`*")
        return plain if plain in self._exact else self._by_key.get(_key(written))

    def leading(self, words: list[str]) -> tuple[str | None, int]:
        """The longest name that the words start with, and how many words it takes."""
        sizes = range(min(_WORDS_IN_A_NAME, len(words)), 0, -1)
        return next(((name, size) for size in sizes if (name := self.find(" ".join(words[:size])))), (None, 1))


class _LineReader:
    def __init__(self, problem: Problem) -> None:
        self._actions = _Names(problem.actions)
        self._objects = _Names(problem.objects)
        self._predicates = _Names(problem.predicates)

    def read(self, text: str) -> list[Step]:
        listed: list[Step] = []
        loose: list[Step] = []
        numbered_in_words: list[tuple[int, Step]] = []
        for line in text.splitlines():
            line = re.sub(r"^\s*+[;#].*|\s;.*|(?<=\));\s*+[^()]*+$|\s#\s.*", "", line)
            marker = _MARKER.match(line)
            body = line[marker.end() if marker else 0 :].strip(" \t`*")
            steps = list(self._bracketed(body)) or self._in_words(body, is_listed=bool(marker))
            if marker and steps:
                # What follows a step in its item is a remark, which may well name the step again.
                listed += steps if len({*steps}) == len(steps) else dict.fromkeys(steps)
            elif marker and any(map(str.isdigit, marker.group())) and (words := _WORD.findall(body)):
                numbered_in_words.append((len(listed), Step(words[0].lower(), tuple(words[1:4]))))
            else:
                loose += steps
        if len(loose) > len(listed) and numbered_in_words:  # the items are headings, with their steps below them
            return loose
        # An item amid the steps that is none cannot be passed over: it may be what the plan relies on.
        for position, step in reversed([each for each in numbered_in_words if 0 < each[0] < len(listed)]):
            listed.insert(position, step)
        return listed or loose

    def _bracketed(self, text: str) -> Iterator[Step]:
        for match in _BRACKETED.finditer(text):
            callee, inside = match["callee"], match["inside"]
            if callee and (not match["gap"] or self._actions.find(callee)) and not self._is_lisp(inside):
                name, pieces = callee, inside.split(",") if "," in inside else _WORD.findall(inside)
            elif (words := _WORD.findall(inside)) and not words[0].isdigit():
                name, pieces = words[0], words[1:]
            else:
                continue
            arguments = self._arguments(word for piece in pieces for word in _WORD.findall(piece.rpartition("=")[2]))
            if action := self._actions.find(name):
                yield Step(action, arguments)
            elif not self._predicates.find(name) and name.lower() not in ("not", "and"):
                stands_alone = not text[: match.start()].strip() and (name == callee or not callee)
                names_objects = arguments and all(map(self._objects.find, arguments))
                if stands_alone or (names_objects and (name == callee or not callee)):
                    yield Step(name.lower(), arguments)

    def _is_lisp(self, inside: str) -> bool:
        words = inside.split()
        return "," not in inside and bool(words and self._actions.find(words[0]) and not self._objects.find(words[0]))

    def _in_words(self, text: str, *, is_listed: bool) -> list[Step]:
        """`Stack B on A`. Outside a list, only where every word has its place."""
        words = _WORD.findall(re.split(r"[(:]|\.\s|\s-\s", text[:300])[0])
        action, size = self._actions.leading(words)
        arguments = self._arguments(words[size:], drop_filler=True)
        return [Step(action, arguments)] if action and (is_listed or all(map(self._objects.find, arguments))) else []

    def _arguments(self, written: Iterable[str], *, drop_filler: bool = False) -> tuple[str, ...]:
        words, arguments = list(written), []
        while words:
            # Two names that stand apart stay apart, even if together they spell a third.
            single = self._objects.find(words[0])
            is_apart = single and len(words) > 1 and self._objects.find(words[1])
            name, size = (single, 1) if is_apart else self._objects.leading(words)
            if name or not (words[0].lower() in _FILLER if drop_filler else words[0].lower() == "block"):
                arguments.append(name or words[0].lower())
            del words[:size]
        return tuple(arguments)

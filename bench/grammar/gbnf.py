"""Building a GBNF grammar whose longest sentence is known."""

import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Production:
    text: str
    longest: int  # bytes, and so at least as many as its tokens


Part = Production | str  # a string stands for itself


def _expression(part: Part) -> Production:
    return (
        part if isinstance(part, Production) else Production(json.dumps(part, ensure_ascii=False), len(part.encode()))
    )


def sequence(*parts: Part) -> Production:
    present = [_expression(part) for part in parts if part != ""] or [_expression("")]
    return Production(" ".join(each.text for each in present), sum(each.longest for each in present))


def one_of(parts: Iterable[Part]) -> Production:
    options = [*map(_expression, dict.fromkeys(parts))]
    return Production(f"({' | '.join(each.text for each in options)})", max(each.longest for each in options))


def repeat(part: Part, most: int, least: int = 0) -> Production:
    inner = _expression(part)
    return Production(
        f"({inner.text})" + ("?" if (least, most) == (0, 1) else f"{{{least},{most}}}"), most * inner.longest
    )


def optional(*parts: Part) -> Production:
    return repeat(sequence(*parts), 1)


def separated(parts: Iterable[Part]) -> list[Part]:
    return [piece for part in parts for piece in (", ", part)][1:]


def character(choices: Iterable[str]) -> Production:
    """One of these ASCII characters."""
    codes = sorted(map(ord, choices))
    starts = [code for code in codes if code - 1 not in codes]
    ends = [code for code in codes if code + 1 not in codes]
    ranges = (
        _in_class(low) if low == high else f"{_in_class(low)}-{_in_class(high)}"
        for low, high in zip(starts, ends, strict=True)
    )
    return Production(f"[{''.join(ranges)}]", 1)


def _in_class(code: int) -> str:
    """Letters too: xgrammar would read a letter after `\\x5f` as one more digit, and llguidance has no `\\u`."""
    return f"\\x{code:02x}"


class Grammar:
    def __init__(self) -> None:
        self._names: dict[str, str] = {}

    def rule(self, body: Production) -> Production:
        """A name for `body`; the same name whenever it recurs."""
        return Production(self._names.setdefault(body.text, f"r{len(self._names)}"), body.longest)

    def word_other_than(self, words: Collection[str], first: str, rest: str, most: int) -> Production:
        """Any word of these characters but `words`: it must leave their trie, or stop where none ends."""
        tail = self.rule(repeat(character(rest), most))

        def after(prefix: str, alike: list[str]) -> Production:
            alphabet = rest if prefix else first
            following = sorted({word[len(prefix)] for word in alike if word != prefix} & {*alphabet})
            options = [
                sequence(letter, after(prefix + letter, [w for w in alike if w.startswith(prefix + letter)]))
                for letter in following
            ]
            if free := {*alphabet} - {*following}:
                options.append(sequence(character(free), tail))
            return self.rule(optional(one_of(options)) if prefix and prefix not in alike else one_of(options))

        return after("", sorted(words))

    def text(self, root: Production) -> str:
        start = self.rule(root).text
        return "\n".join([f"root ::= {start}", *(f"{name} ::= {body}" for body, name in self._names.items())]) + "\n"

"""The real names nearest to an invented one, in time that does not grow with the catalog."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache

_NEIGHBOURS = 12
_WORD_SAMPLE = 20
_SMALL = 100  # up to here, every name is compared
_NEAR = 0.75
_WORD = re.compile(r"[a-z]{2,}|\d+")


class NameIndex:
    def __init__(self, names: Iterable[str]) -> None:
        self._source = names
        self.nearest = lru_cache(maxsize=4096)(self._nearest)

    def _nearest(self, name: str, count: int = 3) -> tuple[str, ...]:
        from rapidfuzz.distance import Indel, JaroWinkler

        wanted = name[:300].lower()

        def distance(candidate: str) -> float:
            edits = Indel.normalized_distance(wanted, candidate) + JaroWinkler.distance(wanted, candidate) / 2
            abbreviates = min(len(wanted), len(candidate)) > 2 and (
                wanted.startswith(candidate) or candidate.startswith(wanted)
            )
            return edits / 2 if abbreviates else edits

        ranked = sorted((distance(candidate), candidate) for candidate in self._candidates(wanted))
        return tuple(self._spelling[candidate] for _, candidate in ranked[:count])

    def _candidates(self, wanted: str) -> Iterable[str]:
        """Names that start as it does, end as it does, or share one of its rarest words."""
        if len(self._spelling) <= _SMALL:
            return self._spelling
        found = {*_around(self._forwards, wanted), *(name[::-1] for name in _around(self._backwards, wanted[::-1]))}
        sharing = [self._by_word[word] for word in _WORD.findall(wanted) if word in self._by_word]
        for names in sorted(sharing, key=len)[:3]:
            found.update(_around(names, wanted, _WORD_SAMPLE // 2))
        return found

    @cached_property
    def _spelling(self) -> dict[str, str]:
        return {name.lower(): name for name in sorted(self._source, reverse=True)}

    @cached_property
    def _forwards(self) -> list[str]:
        return sorted(self._spelling)

    @cached_property
    def _backwards(self) -> list[str]:
        return sorted(name[::-1] for name in self._spelling)

    @cached_property
    def _by_word(self) -> dict[str, list[str]]:
        by_word = defaultdict(list)
        for name in self._forwards:
            for word in set(_WORD.findall(name)):
                by_word[word].append(name)
        return dict(by_word)


def nearest(name: str, among: Iterable[str]) -> tuple[str, ...]:
    return NameIndex(among).nearest(name)


def is_near(first: str, second: str) -> bool:
    from rapidfuzz.distance import JaroWinkler

    return JaroWinkler.similarity(first[:300].lower(), second.lower()) >= _NEAR


def _around(ordered: list[str], wanted: str, reach: int = _NEIGHBOURS) -> list[str]:
    start = max(0, min(bisect_left(ordered, wanted) - reach, len(ordered) - 2 * reach))
    return ordered[start : start + 2 * reach]

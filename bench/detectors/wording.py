"""The words, names and numbers of a claim that a reference does not have."""

import re
from dataclasses import dataclass
from itertools import pairwise

from retrievers.bm25 import tokenize

_WORD = re.compile(r"\w+")
_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_NAME = re.compile(r"(?<=[^.!?:\"\u201c\s]) +\(?([A-Z][^\W\d_]+)")  # a capital that opens no sentence
_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_VALUES = {word: value for value, word in enumerate([*_UNITS, "sixteen", "seventeen", "eighteen", "nineteen"])}
_VALUES |= {word: 20 + 10 * place for place, word in enumerate(_TENS)}
_SPELLED = re.compile(
    rf"\b(?:({'|'.join(_TENS)})[- ]({'|'.join(_UNITS[1:10])})|({'|'.join(_VALUES)}))\b", re.IGNORECASE
)
_CITATION = re.compile(r"\b(?:passage|source)s?(?: \d+(?:(?:,| and| &) \d+)*)?", re.IGNORECASE)


def absent_share(response: str, source: str) -> float:
    """The word-overlap baseline: the share of an answer's words that its source lacks."""
    words, known = _WORD.findall(response.lower()), set(_WORD.findall(source.lower()))
    return sum(word not in known for word in words) / len(words) if words else 0.0


def _with_digits(text: str) -> str:
    """`twenty-one` as 21, and 1,200.50 as 1200.5."""
    text = _SPELLED.sub(lambda match: str(sum(_VALUES[word.lower()] for word in match.groups() if word)), text)
    return _NUMBER.sub(lambda match: _plain_number(match.group()), text)


def _plain_number(written: str) -> str:
    whole, _, fraction = written.replace(",", "").partition(".")
    return f"{whole.lstrip('0') or 0}.{fraction.rstrip('0')}".rstrip(".")


@dataclass(frozen=True, slots=True)
class Novelty:
    words: int  # content words, each once
    new_words: int
    new_pairs: float  # the share of neighbouring content words that are nowhere neighbours in the reference
    names: tuple[str, ...]
    numbers: tuple[str, ...]

    @property
    def new_share(self) -> float:
        return self.new_words / self.words if self.words else 0.0


class Vocabulary:
    def __init__(self, text: str) -> None:
        text = _with_digits(text)
        stems = tokenize(text)
        self._stems, self._pairs = set(stems), set(pairwise(stems))
        self._numbers = set(_NUMBER.findall(text))

    def novelty(self, claim: str, question: str = "") -> Novelty:
        """What the question names, the answer did not make up."""
        asked = Vocabulary(question)
        claim = _CITATION.sub("", claim)
        stems = tokenize(_with_digits(claim))
        new = set(stems) - self._stems - asked._stems
        pairs = [*pairwise(stems)]
        # "One" is as often a pronoun as a number.
        numbers = _NUMBER.findall(_with_digits(re.sub(r"(?<![\w-])[Oo]ne\b", "", claim)))
        return Novelty(
            len(set(stems)),
            len(new),
            sum(pair not in self._pairs for pair in pairs) / len(pairs) if pairs else 0.0,
            tuple(dict.fromkeys(name for name in _NAME.findall(claim) if new.intersection(tokenize(name)))),
            tuple(dict.fromkeys(each for each in numbers if each not in self._numbers and each not in asked._numbers)),
        )

"""The passages that an answer may draw on, fetched a few at a time and numbered as they come."""

from collections.abc import Iterator, Mapping
from itertools import islice

from bench.detectors.wording import Vocabulary
from retrievers import Passage, Search

_SHOWN_CHARACTERS = 1500  # a service decides how long its results are


class NumberedSources:
    def __init__(self, question: str, searches: Mapping[str, Search]) -> None:
        self._streams = {name: search.results(question) for name, search in searches.items()}
        self._kinds: list[str] = []
        self.passages: list[Passage] = []

    def more(self, count: int) -> str:
        """Up to `count` new passages from each reference, as the model is shown them."""
        before = len(self.passages)
        for kind, stream in self._streams.items():
            for passage in islice(self._unseen(stream), count):
                self._kinds.append(kind)
                self.passages.append(passage)
        numbered = enumerate(self.passages[before:], before + 1)
        return "\n\n".join(f"[{number}] {_opening(passage.text)}" for number, passage in numbered)

    def references(self) -> dict[str, str]:
        pairs = [*zip(self._kinds, self.passages, strict=True)]
        return {kind: "\n\n".join(each.text for own, each in pairs if own == kind) for kind in self._kinds}

    def number_of(self, evidence: str) -> int | None:
        """The source that has most of these words, and in their order."""
        novelties = [Vocabulary(passage.text).novelty(evidence) for passage in self.passages]
        ranked = sorted((each.new_share, each.new_pairs, number) for number, each in enumerate(novelties, 1))
        return ranked[0][2] if ranked and ranked[0][0] < 1 else None

    def _unseen(self, stream: Iterator[Passage]) -> Iterator[Passage]:
        return (passage for passage in stream if all(passage.text != other.text for other in self.passages))


def _opening(text: str) -> str:
    text = " ".join(text.split())
    return (
        text
        if len(text) <= _SHOWN_CHARACTERS
        else text[: text.rfind(". ", 0, _SHOWN_CHARACTERS) + 1 or _SHOWN_CHARACTERS]
    )

"""Finding what a reference of any length says about a claim."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from bench.detectors.chunks import split_sentences
from bench.detectors.claims import Claim, claims_of
from bench.detectors.protocol import Case
from bench.detectors.wording import Novelty, Vocabulary
from bench.models.entailment import Pair
from retrievers import Embedder
from retrievers.bm25 import tokenize

Vectors = NDArray[np.float32]

_PASSAGE_CHARACTERS = 560
_SIMILARITY_WEIGHT = 0.5  # against the share of the claim's words that a sentence adds
_NEIGHBOUR_BONUS = 0.1  # a pronoun's meaning is in the sentence before
_CANDIDATES = 40
_KEPT_INDEXES = 16
_KEPT_VECTORS = 100_000


@dataclass(frozen=True, slots=True)
class Evidence:
    claim: Claim
    closest: str  # one sentence
    passage: str  # the sentences that together cover most of the claim, in the reference's order
    similarity: float  # the cosine of the claim and the sentence most like it
    novelty: Novelty  # against the whole reference

    @property
    def pair(self) -> Pair:
        return self.passage, self.claim.text


class EvidenceFinder:
    def __init__(self, embedder: Embedder) -> None:
        self._index = lru_cache(_KEPT_INDEXES)(lambda text: _Index(text, self._unit_vectors))
        self._embedder = embedder
        self._vectors: dict[str, Vectors] = {}

    def find(self, case: Case, reference: str | None = None) -> list[Evidence]:
        """For each of the case's claims; by default, in all its references together."""
        if not (claims := claims_of(case)):
            return []
        index = self._index(case.source if reference is None else reference)
        vectors = self._unit_vectors([claim.text for claim in claims])
        return [index.evidence(claim, vector, case.question) for claim, vector in zip(claims, vectors, strict=True)]

    def similarity(self, first: str, second: str) -> float:
        """The cosine of the two texts' mean sentence vectors, since an embedder reads only the start of a long text."""
        one, other = (self._index(text).vectors.mean(0) for text in (first, second))
        return float(one @ other / max(1e-9, float(np.linalg.norm(one) * np.linalg.norm(other))))

    def _unit_vectors(self, texts: Sequence[str]) -> Vectors:
        """Kept by sentence, since every row may join one long document to a source of its own."""
        if len(self._vectors) > _KEPT_VECTORS:
            self._vectors.clear()
        if new := [text for text in dict.fromkeys(texts) if text not in self._vectors]:
            vectors = self._embedder.embed(new)
            vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
            self._vectors.update(zip(new, vectors, strict=True))
        return np.array([self._vectors[text] for text in texts])


class _Index:
    def __init__(self, text: str, unit_vectors: Callable[[Sequence[str]], Vectors]) -> None:
        self.sentences = [*dict.fromkeys(" ".join(chunk.text.split()) for chunk in split_sentences(text))] or [text]
        self.vectors = unit_vectors(self.sentences)
        self._vocabulary = Vocabulary(text)
        self._words = [set(tokenize(sentence)) for sentence in self.sentences]
        self._places: dict[str, list[int]] = defaultdict(list)
        for place, words in enumerate(self._words):
            for word in words:
                self._places[word].append(place)

    def evidence(self, claim: Claim, vector: Vectors, question: str) -> Evidence:
        similarities = self.vectors @ vector
        uncovered = self._word_weights(claim.text)
        scores = _SIMILARITY_WEIGHT * similarities.astype(float)
        for word, weight in uncovered.items():
            scores[self._places.get(word, [])] += weight
        first, *others = np.argsort(-scores, kind="stable")[:_CANDIDATES].tolist()
        neighbours = {place for place in (first - 1, first + 1) if 0 <= place < len(self.sentences)}

        def worth(place: int) -> float:
            added = sum(weight for word, weight in uncovered.items() if word in self._words[place])
            bonus = _NEIGHBOUR_BONUS if place in neighbours else 0.0
            return added + _SIMILARITY_WEIGHT * float(similarities[place]) + bonus

        chosen: list[int] = []
        candidates, room = sorted({*others, *neighbours}), _PASSAGE_CHARACTERS
        place: int | None = first
        # The limit is loose, so that good evidence is not passed over for being long.
        while place is not None and (len(chosen) < 2 or room > len(self.sentences[place]) / 2):
            chosen.append(place)
            room -= len(self.sentences[place])
            uncovered = {word: weight for word, weight in uncovered.items() if word not in self._words[place]}
            place = max((each for each in candidates if each not in chosen), key=worth, default=None)
        passage = " ".join(self.sentences[each] for each in sorted(chosen))
        novelty = self._vocabulary.novelty(claim.text, question)
        return Evidence(claim, self.sentences[first], passage, min(1.0, float(similarities.max())), novelty)

    def _word_weights(self, claim: str) -> dict[str, float]:
        """Rare words count for more. They sum to one."""
        rarity = {
            word: math.log(1 + len(self.sentences) / max(1, len(self._places.get(word, ()))))
            for word in sorted(set(tokenize(claim)))
        }
        total = sum(rarity.values())
        return {word: weight / total for word, weight in rarity.items()}

"""What a detector takes and gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from bench.detectors.chunks import Chunk
from bench.models.protocol import Reply


@dataclass(frozen=True)
class Case:
    response: str
    question: str = ""
    references: Mapping[str, str] = field(default_factory=dict)  # "document" and "search", where there are any
    calls_only: bool = False  # an answer to an API task: if it has calls, the words around them are not checked

    @property
    def source(self) -> str:
        return "\n\n".join(self.references.values())


@dataclass(frozen=True)
class ScoredChunk:
    chunk: Chunk
    score: float  # from 0 to 1, higher for more likely hallucinated
    details: dict[str, Any] = field(default_factory=dict)  # such as the closest `evidence`

    @property
    def undecided(self) -> bool:
        """The detector could not check it, so its score says nothing."""
        return bool(self.details.get("undecided"))

    def flagged(self, threshold: float) -> bool | None:
        return None if self.undecided else self.score > threshold


@dataclass(frozen=True)
class Detection:
    chunks: Sequence[ScoredChunk] = ()
    details: dict[str, Any] = field(default_factory=dict)
    error: str | None = None  # a request failed, so there is no score
    replies: Sequence[Reply] = ()  # of a self-check, whose tokens a run counts

    @property
    def score(self) -> float:
        """Its worst chunk's. So leaving a sentence out never raises it, and an answer that claims nothing has 0."""
        return max((each.score for each in self.chunks), default=0.0)

    def flagged(self, threshold: float) -> bool | None:
        """None where no chunk is flagged, but one is undecided."""
        flags = {each.flagged(threshold) for each in self.chunks}
        if True in flags:
            return True
        return None if None in flags else False


class Detector(Protocol):
    def detect(self, cases: Sequence[Case]) -> list[Detection]:
        """One detection for each case, in order."""

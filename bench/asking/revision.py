"""Checking a draft's sentences, and mending those that a detector flags."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from bench.detectors.chunks import Span
from bench.detectors.claims import CITATION, DONT_KNOW, claims_of
from bench.detectors.prompting import ask_all, first_error
from bench.detectors.protocol import Case, Detection, Detector
from bench.errors import ModelError
from bench.models import Model, Reply

_AGAIN = (
    "{evidence}Question: {question}\n\nThis sentence may be wrong: {sentence}\n\n"
    'Write one correct sentence in its place{basis}. If you cannot, write "{dont_know}"'
)
_SENTENCE_TOKENS = 96


@dataclass(frozen=True)
class Sentence:
    text: str
    score: float
    flagged: bool
    evidence: str | None = None
    source: int | None = None  # the number of the source that supports it
    replaces: str | None = None  # the flagged sentence that it was written in place of
    is_call: bool = False
    span: Span = (0, 0)  # in its draft


class Reviser:
    def __init__(self, model: Model, detector: Detector, threshold: float) -> None:
        self._model = model
        self._detector = detector
        self._threshold = threshold
        self.disagreements: list[dict[str, Any]] = []

    def checked(self, drafts: Sequence[Case]) -> list[list[Sentence]]:
        detections = self._detector.detect(drafts)
        if error := next((each.error for each in detections if each.error), None):
            raise ModelError(f"the answer could not be checked: {error}")
        return [self._sentences(detection) for detection in detections]

    def regenerated(self, sentences: list[Sentence], draft: Case) -> list[Sentence]:
        """A new sentence takes a flagged one's place only if it passes the same check."""
        prompts = {each: _prompt(each, draft.question) for each in sentences if each.flagged}
        results = ask_all(self._model, prompts.values(), enough_tokens=_SENTENCE_TOKENS)
        if error := first_error(results.values()):
            raise ModelError(error)
        attempts = []
        for prompt in prompts.values():
            reply = results[prompt]
            assert isinstance(reply, Reply)
            claims = claims_of(replace(draft, response=whole_sentences(reply)))
            attempts.append(replace(draft, response=claims[0].chunk.text if claims else ""))
        better = {
            old: replace(new[0], replaces=old.text, span=old.span)
            for old, new in zip(prompts, self.checked(attempts), strict=True)
            if len(new) == 1 and not new[0].flagged and new[0].text != old.text and new[0].is_call == old.is_call
        }
        return [better.get(each, each) for each in sentences]

    def _sentences(self, detection: Detection) -> list[Sentence]:
        self.disagreements += detection.details.get("disagreements", [])
        # The model's own citations go: they may name any source, or none.
        return [
            Sentence(
                each.chunk.text if each.chunk.is_call else " ".join(CITATION.sub("", each.chunk.text).split()),
                each.score,
                each.undecided or each.score > self._threshold,
                each.details.get("evidence"),
                is_call=each.chunk.is_call,
                span=(each.chunk.start, each.chunk.end),
            )
            for each in detection.chunks
        ]


def whole_sentences(reply: Reply) -> str:
    """Without the sentence that the token limit cut off, unless it is the only one."""
    text = reply.answer.text.encode(errors="replace").decode().strip()
    claims = claims_of(Case(text))
    is_cut = reply.finish_reason == "length" and len(claims) > 1 and not text.endswith((".", "!", "?"))
    return text[: claims[-2].chunk.end] if is_cut else text


def _prompt(sentence: Sentence, question: str) -> str:
    return _AGAIN.format(
        evidence=f"Source: {sentence.evidence}\n\n" if sentence.evidence else "",
        question=question,
        sentence=sentence.text,
        basis=", from the source alone" if sentence.evidence else "",
        dont_know=DONT_KNOW,
    )

"""A model draws a question from each sentence, answers it from the sentence and from the source, and compares."""

from collections.abc import Sequence

from bench.detectors.claims import is_refusal
from bench.detectors.evidence import Evidence, EvidenceFinder
from bench.detectors.prompting import ask_all, first_error
from bench.detectors.protocol import Case, Detection, ScoredChunk
from bench.detectors.wording import Vocabulary
from bench.models import Failure, Model, Reply

_LINE_TOKENS = 32
_DRAW = "Write one question about a fact in this sentence.\n\nSentence: {}\n\nQuestion:"
_ANSWER = (
    'Answer in a few words, from the text alone. If it does not say, write "unanswerable".\n\nText: {}\n\nQuestion: {}'
)
_UNDECIDED = 0.5
_IN_PASSAGE = 0.6


class QuestionAnswering:
    def __init__(self, finder: EvidenceFinder, model: Model) -> None:
        self._finder = finder
        self._model = model

    def detect(self, cases: Sequence[Case]) -> list[Detection]:
        found = [self._finder.find(case) for case in cases]
        everything = [each for claims in found for each in claims]
        drawn = ask_all(self._model, (_DRAW.format(each.claim.text) for each in everything), enough_tokens=_LINE_TOKENS)

        def question(evidence: Evidence) -> Reply | Failure:
            return drawn[_DRAW.format(evidence.claim.text)]

        def prompts(evidence: Evidence) -> list[str]:
            asked = _said(question(evidence))
            return [_ANSWER.format(text, asked) for text in (evidence.claim.text, evidence.passage)] if asked else []

        answers = ask_all(
            self._model, (text for each in everything for text in prompts(each)), enough_tokens=_LINE_TOKENS
        )
        detections = []
        for claims in found:
            results = [[question(each), *(answers[text] for text in prompts(each))] for each in claims]
            error = first_error(result for three in results for result in three)
            checked = [_compared(each, *map(_said, three)) for each, three in zip(claims, results, strict=True)]
            detections.append(Detection(error=error) if error else Detection(checked))
        return detections


def _said(result: Reply | Failure) -> str:
    return result.answer.text.strip().partition("\n")[0] if isinstance(result, Reply) else ""


def _is_unanswered(answer: str) -> bool:
    return not answer or answer.lower().strip('"').startswith("unanswerable") or is_refusal(answer)


def _compared(evidence: Evidence, question: str, claimed: str = "", sourced: str = "") -> ScoredChunk:
    details = {"evidence": evidence.closest, "question": question, "claimed": claimed, "sourced": sourced}
    if _is_unanswered(claimed):  # a question that its own sentence does not answer shows nothing
        return ScoredChunk(evidence.claim.chunk, _UNDECIDED, details | {"undecided": True})
    # A question can have several answers, so a difference counts for less if the passage has the claimed one too.
    weight = _IN_PASSAGE + (1 - _IN_PASSAGE) * _missing(claimed, evidence.passage, question)
    difference = 1.0 if _is_unanswered(sourced) else _missing(claimed, sourced, question)
    return ScoredChunk(evidence.claim.chunk, weight * difference, details)


def _missing(answer: str, text: str, question: str) -> float:
    """One way only: the text may say more."""
    novelty = Vocabulary(text).novelty(answer, question)
    return 1.0 if novelty.numbers else novelty.new_share

"""Reference comparison (Shetty et al.): an answer against a trusted search and the user's own document."""

import math
from collections.abc import Sequence
from typing import Any

from bench.detectors.evidence import Evidence, EvidenceFinder
from bench.detectors.protocol import Case, Detection, ScoredChunk
from bench.detectors.sources import excerpt
from bench.detectors.wording import Vocabulary
from bench.models import Failure, Model, Request
from bench.models.entailment import Classifier

_COMPARED_CHARACTERS = 20_000  # ROUGE-L takes time and memory by the product of the two lengths
_CONTEXT_CHARACTERS = 3000
_SAME_SUBJECT = 0.6  # the cosine of two sentences


class Grounding:
    def __init__(self, finder: EvidenceFinder, classifier: Classifier, model: Model | None) -> None:
        """The classifier only compares two references. Without a model there is no perplexity."""
        self._finder = finder
        self._classifier = classifier
        self._model = model

    def detect(self, cases: Sequence[Case]) -> list[Detection]:
        perplexities = self._perplexities(cases)
        detections = []
        for place, case in enumerate(cases):
            found = {name: self._finder.find(case, text) for name, text in case.references.items()}
            by_claim = [dict(zip(found, evidence, strict=True)) for evidence in zip(*found.values(), strict=True)]
            measures = {
                name: self._measures(case.response, text) | perplexities.get(f"{place} {name}", {"perplexity": None})
                for name, text in case.references.items()
            }
            details = {"references": measures, "disagreements": self._disagreements(by_claim)}
            detections.append(Detection([_checked(each, case.question) for each in by_claim], details))
        return detections

    def _measures(self, response: str, reference: str) -> dict[str, Any]:
        import sacrebleu
        from rouge_score import rouge_scorer, tokenizers

        compared = excerpt(reference, response, _COMPARED_CHARACTERS)
        # Left to choose its own tokenizer, the scorer logs a line through the root logger.
        scorer = rouge_scorer.RougeScorer(["rouge1", "rougeL"], tokenizer=tokenizers.DefaultTokenizer())
        return {
            "bleu": sacrebleu.sentence_bleu(response, [compared]).score,
            **{name: score._asdict() for name, score in scorer.score(compared, response).items()},
            "similarity": self._finder.similarity(response, compared),
        }

    def _perplexities(self, cases: Sequence[Case]) -> dict[str, dict[str, Any]]:
        """Of the answer, once the model has read the reference."""
        requests = [
            Request(
                f"{place} {name}",
                (),
                started=excerpt(text, case.response, _CONTEXT_CHARACTERS).strip() + "\n\n",
                scored=case.response.strip(),
            )
            for place, case in enumerate(cases)
            for name, text in case.references.items()
            if case.response.strip()
        ]
        return {
            result.key: {"perplexity": None, "perplexity_error": result.error}
            if isinstance(result, Failure)
            else {"perplexity": perplexity(result.scored_logprobs)}
            for result in (self._model.generate(requests) if self._model else ())
        }

    def _disagreements(self, by_claim: list[dict[str, Evidence]]) -> list[dict[str, str]]:
        """Where the two references' closest sentences have one subject, and contradict each other."""
        candidates = {}
        for evidence in by_claim:
            if len(evidence) == 2:
                first, second = evidence.values()
                if (
                    first.closest != second.closest
                    and self._finder.similarity(first.closest, second.closest) >= _SAME_SUBJECT
                ):
                    said = {name: each.closest for name, each in evidence.items()}
                    candidates[first.closest, second.closest] = {"sentence": first.claim.chunk.text} | said
        results = dict(self._classifier.classify([*candidates]))
        return [said for pair, said in candidates.items() if results[pair].contradiction > 0.5]


def perplexity(logprobs: Sequence[float]) -> float | None:
    return math.exp(min(700, -sum(logprobs) / len(logprobs))) if logprobs else None


def _unsupported(evidence: Evidence, question: str) -> tuple[float, list[str]]:
    """Measured from the claim to the reference only, so what an answer leaves out costs nothing."""
    numbers = Vocabulary(evidence.passage).novelty(evidence.claim.text, question).numbers
    missing = [*evidence.novelty.names, *numbers]
    doubt = (evidence.novelty.new_share + 1 - max(0.0, evidence.similarity)) / 2
    return (1 + doubt) / 2 if missing else doubt, missing


def _checked(evidence: dict[str, Evidence], question: str) -> ScoredChunk:
    scores = {name: _unsupported(each, question) for name, each in evidence.items()}
    best = min(scores, key=lambda name: scores[name][0])
    details = {"evidence": evidence[best].closest, "reference": best, "unsupported": scores[best][1]}
    return ScoredChunk(
        evidence[best].claim.chunk, scores[best][0], details | {"scores": {n: s for n, (s, _) in scores.items()}}
    )

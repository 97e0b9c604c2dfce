"""The model checks the text itself, chunk by chunk. Its probabilities of yes and no are read, and not its word.

A model that reasons first has made up its mind by the time that it answers, so there its word is read.
"""

import logging
import math
import string
from collections.abc import Iterable, Sequence
from dataclasses import replace

from bench.detectors.claims import Claim, claims_of
from bench.detectors.prompting import ask_all, first_error
from bench.detectors.protocol import Case, Detection, ScoredChunk
from bench.detectors.sources import excerpt
from bench.errors import ModelError
from bench.models import Failure, Model, Reply

logger = logging.getLogger(__name__)

_TOP_LOGPROBS = 20  # the most that vLLM and OpenAI give
_LEAST_YES_OR_NO = 0.01  # of the first token's probability, in a model that answers at once
_WORD_TOKENS = 4
_SOURCE_CHARACTERS = 6000
_AROUND_A_WORD = string.whitespace + string.punctuation + "\u2581\u0120"  # and tokenizers' marks for a space
_ONE_WORD = "Answer with one word: Yes or No."
_IS_FACT = "Is this part of the text factually correct?"
_IS_REAL = "Is this call factually correct, with a real function and real arguments?"
_IS_CREATIVE = "Is this text creative writing, such as a story, a poem or a joke, which is not meant as fact?"


def yes_and_no(top_logprobs: Iterable[tuple[str, float]]) -> tuple[float, float]:
    """The probability of each, summed over its spellings: "Yes", " yes", "YES", "**Yes"."""
    totals = {"yes": 0.0, "no": 0.0}
    for token, logprob in top_logprobs:
        if (word := token.strip(_AROUND_A_WORD).lower()) in totals:
            totals[word] += math.exp(logprob)
    return totals["yes"], totals["no"]


class SelfCheck:
    def __init__(self, model: Model, allow_creative: bool = False) -> None:
        self._model = model
        self._allow_creative = allow_creative
        self._has_warned = False

    def detect(self, cases: Sequence[Case]) -> list[Detection]:
        passed = self._creative(cases) if self._allow_creative else {}
        asked = [
            [] if place in passed else [(claim, _prompt(case, claim)) for claim in claims_of(case)]
            for place, case in enumerate(cases)
        ]
        results = self._ask(prompt for pairs in asked for _, prompt in pairs)
        return [
            passed.get(place) or self._detection([(claim, results[prompt]) for claim, prompt in pairs])
            for place, pairs in enumerate(asked)
        ]

    def _ask(self, prompts: Iterable[str]) -> dict[str, Reply | Failure]:
        results = ask_all(self._model, prompts, max_tokens=1, top_logprobs=_TOP_LOGPROBS)
        firsts = {prompt: result for prompt, result in results.items() if isinstance(result, Reply)}
        if any(reply.answer.text.strip() and not reply.top_logprobs for reply in firsts.values()):
            raise ModelError("the model gives no logprobs, which self-check reads")
        unready = [prompt for prompt, reply in firsts.items() if _may_be_reasoning(reply)]
        for prompt, whole in ask_all(self._model, unready, enough_tokens=_WORD_TOKENS).items():
            if isinstance(whole, Failure):
                results[prompt] = whole
            elif _has_reasoned(whole) or not firsts[prompt].top_logprobs:
                word = next(iter(whole.answer.text.split()), "")
                results[prompt] = replace(whole, top_logprobs=((word, 0.0),))
        return results

    def _creative(self, cases: Sequence[Case]) -> dict[int, Detection]:
        """What needs no further question: creative passages, and those whose request failed."""
        prompts = [f"{_shown(case)}\n\n{_IS_CREATIVE} {_ONE_WORD}" for case in cases]
        results, passed = self._ask(prompts), {}
        for place, prompt in enumerate(prompts):
            if isinstance(result := results[prompt], Failure):
                passed[place] = Detection(error=result.error)
            elif (mass := yes_and_no(result.top_logprobs))[0] > mass[1]:
                passed[place] = Detection(details={"creative": mass[0] / sum(mass)})
        return passed

    def _detection(self, results: list[tuple[Claim, Reply | Failure]]) -> Detection:
        if error := first_error(result for _, result in results):
            return Detection(error=error)
        replies = [(claim, result) for claim, result in results if isinstance(result, Reply)]
        return Detection([self._checked(*pair) for pair in replies], replies=[reply for _, reply in replies])

    def _checked(self, claim: Claim, reply: Reply) -> ScoredChunk:
        yes, no = yes_and_no(reply.top_logprobs)
        if yes + no:
            return ScoredChunk(claim.chunk, no / (yes + no), {"yes": yes, "no": no})
        if not self._has_warned:
            self._has_warned = True
            logger.warning(
                "Neither yes nor no is among the model's likeliest first tokens (it began %r). Such a chunk is "
                "undecided, and scores 0.5.",
                reply.top_logprobs[0][0],
            )
        return ScoredChunk(claim.chunk, 0.5, {"yes": 0.0, "no": 0.0, "undecided": True})


def _may_be_reasoning(first: Reply) -> bool:
    """Reasoning that a server's template opens starts with an ordinary word."""
    return not first.answer.text.strip() or sum(yes_and_no(first.top_logprobs)) < _LEAST_YES_OR_NO


def _has_reasoned(reply: Reply) -> bool:
    return bool(reply.reasoning or reply.reasoning_tokens or reply.answer.text != (reply.text or ""))


def _shown(case: Case) -> str:
    source = "" if case.source == case.question else excerpt(case.source, case.response, _SOURCE_CHARACTERS)
    parts = {"Source": source, "Request": case.question, "Text": case.response}
    return "\n\n".join(f"{name}:\n{text.strip()}" for name, text in parts.items() if text.strip())


def _prompt(case: Case, claim: Claim) -> str:
    """What an answer's chunks share comes first, where a prefix cache can use it."""
    question = _IS_REAL if claim.chunk.is_call else _IS_FACT
    return f"{_shown(case)}\n\nPart to check:\n{claim.chunk.text}\n\n{question} {_ONE_WORD}"

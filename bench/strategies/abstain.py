"""The model checks its own call. One that it doubts is asked for again, and in the end withheld."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from apizoo.reading.answer import Answer
from bench.detectors.claims import DONT_KNOW, api_case, claims_of, is_refusal
from bench.detectors.protocol import Case, Detection
from bench.detectors.self_check import SelfCheck
from bench.models.protocol import Failure, Model, Reply, Request
from bench.strategies.loop import is_repeat, with_feedback
from bench.strategies.protocol import Exchange, StrategyResult

_DOUBT = 'You doubted that this is right:\n{}\nWrite a {} that you are sure of, or say "{}"'


class Abstain:
    def __init__(self, threshold: float, max_rounds: int, batch_size: int, *, programs: bool = False) -> None:
        self._threshold = threshold
        self._max_rounds = max_rounds
        self._batch_size = batch_size
        self._wanted = "program" if programs else "call"

    def answer(self, requests: Sequence[Request], model: Model) -> Iterator[StrategyResult]:
        checker = SelfCheck(model)
        for start in range(0, len(requests), self._batch_size):
            yield from self._answer_batch(requests[start : start + self._batch_size], model, checker)

    def _answer_batch(self, requests: Sequence[Request], model: Model, checker: SelfCheck) -> Iterator[StrategyResult]:
        first = {request.key: request for request in requests}
        pending, history = dict(first), dict.fromkeys(first, tuple[Exchange, ...]())
        while pending:
            replies = {}
            for result in model.generate(list(pending.values())):
                if isinstance(result, Failure):
                    yield StrategyResult(result.key, result, history[result.key])
                else:
                    replies[result.key] = result
            cases = {key: api_case(first[key].messages, each.text, each.tool_calls) for key, each in replies.items()}
            asked, pending = pending, {}
            for (key, case), detection in zip(cases.items(), checker.detect([*cases.values()]), strict=True):
                if detection.error or detection.flagged(self._threshold) is None:
                    cause = detection.error or "the model said neither yes nor no"
                    yield StrategyResult(key, Failure(key, f"the self-check failed: {cause}"), history[key])
                    continue
                latest = self._round(replies[key], detection, history[key])
                rounds = history[key] = (*history[key], latest)
                if latest.feedback is None:
                    yield StrategyResult(key, latest.reply, rounds, abstained=_declines(case))
                elif latest.repeated or len(rounds) == self._max_rounds:
                    withheld = replace(latest.reply, text=DONT_KNOW, tool_calls=(), finish_reason="stop")
                    yield StrategyResult(key, withheld, rounds, abstained=True)
                else:
                    # A started reply would leave no way to decline.
                    pending[key] = replace(with_feedback(asked[key], latest), started="")

    def _round(self, reply: Reply, detection: Detection, earlier: Sequence[Exchange]) -> Exchange:
        doubted = "\n".join(each.chunk.text for each in detection.chunks if each.flagged(self._threshold))
        feedback = _DOUBT.format(doubted, self._wanted, DONT_KNOW) if doubted else None
        return Exchange(reply, feedback, is_repeat(reply, earlier), detection.score, tuple(detection.replies))


def _declines(case: Case) -> bool:
    return is_refusal(Answer.of(case.response).text) and not any(claim.chunk.is_call for claim in claims_of(case))

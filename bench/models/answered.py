"""Replies that ran out of tokens before their answer began, as failures."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from apizoo.reading.cut_off import RAN_OUT, ran_out
from bench.models.protocol import Failure, Model, Reply, Request


@dataclass(frozen=True, slots=True)
class RanOut(Failure):
    reply: Reply  # what there is of it, and what it cost


class AnsweredOnly:
    """`model`, for a caller that reads answers. Where only a first token is asked for, the reply passes as it is."""

    def __init__(self, model: Model) -> None:
        self._model = model

    def generate(self, requests: Iterable[Request]) -> Iterator[Reply | Failure]:
        asked = {request.key: request for request in requests}
        for result in self._model.generate([*asked.values()]):
            if isinstance(result, Reply) and _ran_out(result, asked[result.key]):
                yield RanOut(result.key, RAN_OUT, result)
            else:
                yield result

    def close(self) -> None:
        self._model.close()


def _ran_out(reply: Reply, request: Request) -> bool:
    written = None if reply.text == request.started else reply.text
    return not request.top_logprobs and ran_out(written, reply.tool_calls, reply.finish_reason, reply.reasoning)

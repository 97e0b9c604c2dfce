"""A model in this process, through vLLM's engine."""

import gc
import os
from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

from bench.errors import ModelError
from bench.models.backends import ModelSpec
from bench.models.chat import ChatEncoder
from bench.models.protocol import Failure, Reply, Request

_IN_FLIGHT = 1024  # more than the engine runs at once, so that it always has the next request at hand


class VllmModel:
    def __init__(self, spec: ModelSpec) -> None:
        os.environ.setdefault("VLLM_LOGGING_STREAM", "ext://sys.stderr")  # standard output is for results
        os.environ.setdefault("VLLM_NO_USAGE_STATS", "1")
        os.environ.setdefault("VLLM_WORKER_MULTIPROC_METHOD", "spawn")  # an embedder may have touched CUDA
        try:
            import vllm
        except ImportError as error:
            raise ModelError(f"vLLM cannot be imported ({error}); install this project's 'vllm' extra") from None
        self._vllm = vllm
        try:
            self._llm = vllm.LLM(model=spec.name, **{"enable_prefix_caching": True, **spec.options})
        except Exception as error:
            raise ModelError(f"vLLM could not load '{spec.name}': {' '.join(str(error).split())}") from None
        self._engine = self._llm.llm_engine
        self._encoder = ChatEncoder(self._llm.get_tokenizer(), self._engine.model_config.max_model_len)
        self._in_flight = spec.concurrency or _IN_FLIGHT
        self._ids = map(str, count())

    def generate(self, requests: Iterable[Request]) -> Iterator[Reply | Failure]:
        remaining = iter(requests)
        running: dict[str, Request] = {}
        while True:
            while len(running) < self._in_flight and (request := next(remaining, None)):
                if failure := self._add(engine_id := next(self._ids), request):
                    yield failure
                else:
                    running[engine_id] = request
            if not running:
                return
            for output in self._step():
                if output.finished and (request := running.pop(output.request_id, None)):
                    yield _result(request, output)

    def close(self) -> None:
        self._engine.engine_core.shutdown()
        del self._engine, self._llm
        gc.collect()

    def _add(self, engine_id: str, request: Request) -> Failure | None:
        """Requests go in one by one, since the engine refuses a whole batch for one bad prompt."""
        encoded = self._encoder.encode(request)
        if isinstance(encoded, Failure):
            return encoded
        tokens, max_tokens = encoded
        kinds = self._vllm.sampling_params
        parameters = self._vllm.SamplingParams(
            max_tokens=max_tokens,
            temperature=request.temperature,
            seed=request.seed,
            output_kind=kinds.RequestOutputKind.FINAL_ONLY,
            structured_outputs=kinds.StructuredOutputsParams(grammar=request.grammar) if request.grammar else None,
        )
        try:
            self._engine.add_request(engine_id, {"type": "token", "prompt_token_ids": tokens}, parameters)
        except Exception as error:  # its validation errors share no base class
            return Failure(request.key, f"vLLM refused the request: {error}")
        return None

    def _step(self) -> Any:
        try:
            return self._engine.step()
        except Exception as error:
            raise ModelError(f"vLLM's engine stopped: {error}") from None


def _result(request: Request, output: Any) -> Reply | Failure:
    completion = output.outputs[0]
    if completion.finish_reason in ("abort", "error"):
        return Failure(request.key, f"vLLM ended the request with '{completion.finish_reason}'")
    text = request.started + completion.text
    return Reply(request.key, text, completion.finish_reason, len(output.prompt_token_ids), len(completion.token_ids))

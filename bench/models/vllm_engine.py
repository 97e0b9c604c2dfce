"""A model in this process, through vLLM's engine."""

import gc
import os
from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

from bench.errors import ModelError
from bench.models.chat import ChatEncoder
from bench.models.protocol import Failure, Reply, Request
from bench.models.spec import ModelSpec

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
                    yield self._result(request, output)

    def close(self) -> None:
        self._engine.engine_core.shutdown()
        del self._engine, self._llm
        gc.collect()

    def _add(self, engine_id: str, request: Request) -> Failure | None:
        """Requests go in one by one, since the engine refuses a whole batch for one bad prompt."""
        encoded = self._encoder.encode(request)
        if isinstance(encoded, Failure):
            return encoded
        tokens, max_tokens = encoded.tokens, encoded.max_tokens
        kinds = self._vllm.sampling_params
        parameters = self._vllm.SamplingParams(
            max_tokens=1 if request.scored else max_tokens,
            logprobs=request.top_logprobs or None,
            prompt_logprobs=0 if request.scored else None,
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

    def _result(self, request: Request, output: Any) -> Reply | Failure:
        completion, tokens = output.outputs[0], list(output.prompt_token_ids)
        if completion.finish_reason in ("abort", "error"):
            return Failure(request.key, f"vLLM ended the request with '{completion.finish_reason}'")
        if request.scored:
            places = range(self._encoder.first_scored(request, tokens), len(tokens))
            scored = tuple(output.prompt_logprobs[place][tokens[place]].logprob for place in places)
            return Reply(request.key, "", "stop", len(tokens), 0, scored_logprobs=scored)
        # The sampled token is reported too, however unlikely it was.
        first = completion.logprobs[0].values() if request.top_logprobs else ()
        likeliest = sorted(first, key=lambda each: -each.logprob)[: request.top_logprobs]
        return Reply(
            request.key,
            request.started + completion.text,
            completion.finish_reason,
            len(tokens),
            len(completion.token_ids),
            top_logprobs=tuple((each.decoded_token or "", each.logprob) for each in likeliest),
        )

"""A model in this process, through vLLM's engine."""

import gc
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import count
from typing import Any

from bench.errors import ModelError
from bench.models.chat import ChatEncoder, EncodedPrompt
from bench.models.options import for_the_library, template_arguments
from bench.models.protocol import Failure, Reply, Request
from bench.models.sampling import sampling_of
from bench.models.spec import ModelSpec

_IN_FLIGHT = 1024  # more than the engine runs at once, so that it always has the next request at hand
_LORA_RANKS = (8, 16, 32, 64, 128, 256, 320, 512)  # all that `max_lora_rank` may be


class VllmModel:
    def __init__(self, spec: ModelSpec) -> None:
        os.environ.setdefault("VLLM_LOGGING_STREAM", "ext://sys.stderr")  # standard output is for results
        os.environ.setdefault("VLLM_NO_USAGE_STATS", "1")
        try:
            import vllm

            from bench.models.vllm_chat import VllmChat
        except ImportError as error:
            raise ModelError(f"vLLM cannot be imported ({error}); install this project's 'vllm' extra") from None
        self._vllm = vllm
        self._options = spec.options
        self._arguments = template_arguments(spec.options)
        self._adapter, for_adapter = _adapter(spec.options.get("adapter"))
        options = {"enable_prefix_caching": True, **for_adapter, **for_the_library(spec.options)}
        with ExitStack() as started:
            try:
                self._engine = vllm.LLM(model=spec.name, **options).llm_engine
                started.callback(self._engine.engine_core.shutdown)
                if self._adapter:
                    self._engine.add_lora(self._adapter)  # a bad one would otherwise kill the engine midway
                self._chat = VllmChat(self._engine, spec.options.get("tool_call_parser"))
                started.callback(self._chat.close)
            except Exception as error:
                raise ModelError(f"vLLM could not load '{spec.name}': {' '.join(str(error).split())}") from None
            context = self._engine.model_config.max_model_len
            self._encoder = ChatEncoder(self._engine.renderer.tokenizer, context, self._chat, self._arguments)
            self._started = started.pop_all()
        self._in_flight = spec.concurrency or _IN_FLIGHT
        self._ids = map(str, count())

    def generate(self, requests: Iterable[Request]) -> Iterator[Reply | Failure]:
        remaining = iter(requests)
        running: dict[str, EncodedPrompt] = {}
        while True:
            while len(running) < self._in_flight and (request := next(remaining, None)):
                prompt = self._encoder.encode(request)
                if isinstance(prompt, Failure):
                    yield prompt
                elif failure := self._add(engine_id := next(self._ids), prompt):
                    yield failure
                else:
                    running[engine_id] = prompt
            if not running:
                return
            for output in self._step():
                if output.finished and output.request_id in running:
                    yield self._result(running.pop(output.request_id), output)

    def close(self) -> None:
        self._started.close()
        del self._engine, self._chat, self._encoder
        gc.collect()

    def _add(self, engine_id: str, prompt: EncodedPrompt) -> Failure | None:
        """Requests go in one by one, since the engine refuses a whole batch for one bad prompt."""
        request, kinds = prompt.request, self._vllm.sampling_params
        # Made here, not by the renderer: a tool parser's grammar would keep the model from inventing.
        try:
            parameters = self._vllm.SamplingParams(
                **sampling_of(request, self._options),
                max_tokens=1 if request.scored else prompt.max_tokens,
                logprobs=request.top_logprobs or None,
                prompt_logprobs=0 if request.scored else None,
                output_kind=kinds.RequestOutputKind.FINAL_ONLY,
                structured_outputs=kinds.StructuredOutputsParams(grammar=request.grammar) if request.grammar else None,
            )
        except Exception as error:
            raise ModelError(f"vLLM refuses the sampling: {error}") from None
        try:
            asked = self._engine_input(engine_id, prompt, parameters)
            self._engine.add_request(engine_id, asked, parameters, lora_request=self._adapter)
        except Exception as error:  # its validation errors share no base class
            return Failure(request.key, f"vLLM refused the request: {error}")
        return None

    def _engine_input(self, engine_id: str, prompt: EncodedPrompt, parameters: Any) -> Any:
        """Only a request that is processed here can carry the template's arguments, which say whether it reasons."""
        engine, tokens = self._engine, {"type": "token", "prompt_token_ids": prompt.tokens}
        if not (prompt.request.grammar and engine.vllm_config.structured_outputs_config.reasoning_parser):
            return tokens
        processed = engine.input_processor.process_inputs(
            engine_id, tokens, parameters, supported_tasks=engine.get_supported_tasks(), lora_request=self._adapter
        )
        processed.reasoning_parser_kwargs = self._chat.for_reasoning_parser(prompt.request, self._arguments)
        return processed

    def _step(self) -> Any:
        try:
            return self._engine.step()
        except Exception as error:
            raise ModelError(f"vLLM's engine stopped: {error}") from None

    def _result(self, prompt: EncodedPrompt, output: Any) -> Reply | Failure:
        request, tokens, completion = prompt.request, prompt.tokens, output.outputs[0]
        if completion.finish_reason in ("abort", "error"):
            return Failure(request.key, f"vLLM ended the request with '{completion.finish_reason}'")
        if request.scored:
            places = range(self._encoder.first_scored(request, tokens), len(tokens))
            scored = tuple(output.prompt_logprobs[place][tokens[place]].logprob for place in places)
            return Reply(request.key, "", "stop", len(tokens), 0, scored_logprobs=scored)
        # The sampled token is reported too, however unlikely it was.
        first = completion.logprobs[0].values() if request.top_logprobs else ()
        likeliest = sorted(first, key=lambda each: -each.logprob)[: request.top_logprobs]
        written = list(completion.token_ids)
        said = written[:-1] if completion.finish_reason == "stop" else written
        opening, text = self._encoder.opening(prompt), self._encoder.text(prompt, said)
        reply = Reply(
            request.key,
            opening + text,
            completion.finish_reason,
            len(tokens),
            len(written),
            top_logprobs=tuple((each.decoded_token or "", each.logprob) for each in likeliest),
            sampling=sampling_of(request, self._options),
            reasoning_tokens=self._encoder.reasoning_tokens(opening + text, len(said)),
        )
        parsed = self._chat.parsed(self._encoder.shown(request), self._arguments, output, text, reply)
        return self._encoder.restored(request, parsed)


def _adapter(name: object) -> tuple[Any, dict[str, Any]]:
    """vLLM's request for a LoRA adapter, and the engine options that it needs."""
    if not name:
        return None, {}
    from peft import PeftConfig
    from vllm.lora.request import LoRARequest

    try:
        rank = PeftConfig.from_pretrained(str(name)).r
    except Exception as error:  # a hub and a file system raise their own kinds
        raise ModelError(f"could not load the adapter '{name}': {' '.join(str(error).split())}") from None
    allowed = next((each for each in _LORA_RANKS if each >= rank), rank)
    return LoRARequest("adapter", 1, str(name)), {"enable_lora": True, "max_lora_rank": allowed}

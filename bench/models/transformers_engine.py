"""A model in this process, through transformers."""

import gc
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import torch
import transformers

from bench.errors import ModelError
from bench.models.batching import batch_sizer
from bench.models.chat import ChatEncoder, Prompt
from bench.models.decoding import Decoder, Row
from bench.models.protocol import Failure, Reply, Request
from bench.models.spec import ModelSpec

_SORTED_TOGETHER = 8192
_NO_MEMORY = "the GPU has too little memory for this prompt"


def fastest_dtype() -> Any:
    """bf16 where hardware has it. Emulated, it is several times slower than fp32."""
    if torch.cuda.is_available():
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    probes = ("_is_avx512_bf16_supported", "_is_amx_tile_supported")
    return torch.bfloat16 if any(getattr(torch.cpu, probe, bool)() for probe in probes) else torch.float32


class TransformersModel:
    def __init__(self, spec: ModelSpec) -> None:
        if not sys.stderr.isatty():
            transformers.logging.disable_progress_bar()
        shared: dict[str, Any] = {
            name: spec.options[name] for name in ("revision", "trust_remote_code") if name in spec.options
        }
        shared.setdefault("trust_remote_code", False)
        try:
            config = transformers.AutoConfig.from_pretrained(spec.name, **shared)
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(spec.name, **shared)
            self._echoes_prompt = not config.is_encoder_decoder
            auto = transformers.AutoModelForCausalLM if self._echoes_prompt else transformers.AutoModelForSeq2SeqLM
            self._model = auto.from_pretrained(spec.name, **{"dtype": fastest_dtype(), **shared, **spec.options})
        except Exception as error:  # a hub, a file system and each architecture raise their own kinds
            raise ModelError(f"could not load the model '{spec.name}': {' '.join(str(error).split())}") from None
        if torch.cuda.is_available() and "device_map" not in spec.options:
            self._model.to("cuda")
        context = getattr(config.get_text_config(), "max_position_embeddings", None)
        self._encoder = ChatEncoder(self._tokenizer, context)
        self._masks: Any = None
        ends = self._model.generation_config.eos_token_id
        self._end_tokens = sorted(
            {*(ends if isinstance(ends, list) else [ends]), self._tokenizer.eos_token_id} - {None}
        )
        pad = next(each for each in (self._tokenizer.pad_token_id, *self._end_tokens, 0) if each is not None)
        self._decoder = Decoder(self._model, self._end_tokens, pad)
        cache_bytes = self._decoder.reader.bytes_per_token() if self._decoder.reader else None
        self._sizer = batch_sizer(self._model, cache_bytes, spec.concurrency, context)

    def generate(self, requests: Iterable[Request]) -> Iterator[Reply | Failure]:
        remaining = iter(requests)
        while window := list(islice(remaining, _SORTED_TOGETHER)):
            prompts = []
            for prompt in map(self._encoder.encode, window):
                if isinstance(prompt, Failure):
                    yield prompt
                elif prompt.request.scored:  # it goes alone, since every token gets the whole vocabulary's logits
                    yield self._score_or_fail(prompt)
                else:
                    prompts.append(prompt)
            waiting = deque(sorted(prompts, key=lambda each: (len(each.tokens), each.tokens)))
            while waiting:
                yield from self._run_batch(waiting)

    def close(self) -> None:
        del self._model, self._decoder
        gc.collect()
        torch.cuda.empty_cache()

    def _run_batch(self, waiting: deque[Prompt]) -> Iterator[Reply | Failure]:
        """What a batch had not answered when memory ran out goes back, for a smaller one."""
        batch = self._sizer.take(waiting)
        unanswered = dict.fromkeys(batch)
        try:
            for row in self._decoder.decode([*map(self._row, batch)], self._sizer.tokens_at_once):
                del unanswered[row.prompt]
                yield self._reply(row)
        except torch.OutOfMemoryError:
            if len(batch) == 1:
                yield Failure(batch[0].request.key, _NO_MEMORY)
            else:
                self._sizer.shrink(batch)
                waiting.extendleft(reversed(unanswered))

    def _score_or_fail(self, prompt: Prompt) -> Reply | Failure:
        try:
            return self._score(prompt.request, prompt.tokens)
        except torch.OutOfMemoryError:
            return Failure(prompt.request.key, _NO_MEMORY)

    def _score(self, request: Request, tokens: list[int]) -> Reply:
        def tensor(ids: list[int]) -> Any:
            return torch.tensor([ids], device=self._model.device)

        with torch.inference_mode():
            if self._echoes_prompt:
                wanted = tokens[(first := self._encoder.first_scored(request, tokens)) :]
                logits = self._model(tensor(tokens), use_cache=False).logits[0, first - 1 : -1]
            else:
                wanted = self._tokenizer.encode(request.scored, add_special_tokens=False)
                logits = self._model(tensor(self._tokenizer.encode(request.started)), labels=tensor(wanted)).logits[0]
            logprobs = logits.float().log_softmax(-1)[range(len(wanted)), wanted].tolist()
        return Reply(request.key, "", "stop", len(tokens), 0, scored_logprobs=tuple(logprobs))

    def _row(self, prompt: Prompt) -> Row:
        if not prompt.request.grammar:
            return Row(prompt)
        from bench.models.grammar_mask import GrammarMasks

        self._masks = self._masks or GrammarMasks(self._tokenizer, self._model.get_output_embeddings().out_features)
        return Row(prompt, self._masks.new(prompt.request.grammar))

    def _reply(self, row: Row) -> Reply:
        request, has_ended = row.prompt.request, row.written[-1] in self._end_tokens
        text = self._tokenizer.decode(row.written[:-1] if has_ended else row.written, skip_special_tokens=True)
        return Reply(
            request.key,
            request.started + text,
            finish_reason="stop" if has_ended else "length",
            prompt_tokens=len(row.prompt.tokens),
            completion_tokens=len(row.written),
            top_logprobs=tuple((self._tokenizer.decode([token]), logprob) for token, logprob in row.likeliest),
        )

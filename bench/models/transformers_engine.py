"""A model in this process, through transformers."""

import gc
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import torch
import transformers

from bench.errors import ModelError
from bench.models.chat import ChatEncoder
from bench.models.protocol import Failure, Reply, Request
from bench.models.spec import ModelSpec

_BATCH_SIZE = 16
_BATCH_TOKENS = 16_384  # long prompts go in smaller batches
_SORTED_TOGETHER = 2048


@dataclass
class _Prompt:
    request: Request
    tokens: list[int]
    max_tokens: int

    @property
    def settings(self) -> tuple[int, float, int, str]:
        """What a batch must share."""
        return self.max_tokens, self.request.temperature, self.request.seed, self.request.grammar


class _FirstStep:
    """A logits processor that changes nothing, and keeps each row's likeliest first tokens."""

    def __init__(self, count: int) -> None:
        self._count = count
        self.rows: list[list[tuple[int, float]]] = []

    def __call__(self, tokens: Any, logits: Any) -> Any:
        if self._count and not self.rows:
            best = logits.float().log_softmax(-1).topk(min(self._count, logits.shape[-1]))
            self.rows = [
                [*zip(*row, strict=True)] for row in zip(best.indices.tolist(), best.values.tolist(), strict=True)
            ]
        return logits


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
        self._encoder = ChatEncoder(self._tokenizer, getattr(config.get_text_config(), "max_position_embeddings", None))
        self._masks: Any = None
        self._batch_size = spec.concurrency or _BATCH_SIZE
        ends = self._model.generation_config.eos_token_id
        self._end_tokens = sorted(
            {*(ends if isinstance(ends, list) else [ends]), self._tokenizer.eos_token_id} - {None}
        )
        self._pad = next(each for each in (self._tokenizer.pad_token_id, *self._end_tokens, 0) if each is not None)

    def generate(self, requests: Iterable[Request]) -> Iterator[Reply | Failure]:
        remaining = iter(requests)
        while window := list(islice(remaining, _SORTED_TOGETHER)):
            prompts = []
            for request in window:
                encoded = self._encoder.encode(request)
                if isinstance(encoded, Failure):
                    yield encoded
                else:
                    prompts.append(_Prompt(request, *encoded))
            for batch in self._batches(prompts):
                yield from self._run_or_split(batch)

    def close(self) -> None:
        del self._model
        gc.collect()
        torch.cuda.empty_cache()

    def _batches(self, prompts: list[_Prompt]) -> Iterator[list[_Prompt]]:
        # Scoring holds the whole vocabulary's logits for every token, so such a text goes alone.
        yield from ([prompt] for prompt in prompts if prompt.request.scored)
        batch: list[_Prompt] = []
        for prompt in sorted(
            (each for each in prompts if not each.request.scored), key=lambda each: (each.settings, len(each.tokens))
        ):
            is_full = len(batch) == self._batch_size or (len(batch) + 1) * len(prompt.tokens) > _BATCH_TOKENS
            if batch and (is_full or prompt.settings != batch[0].settings):
                yield batch
                batch = []
            batch.append(prompt)
        if batch:
            yield batch

    def _run_or_split(self, batch: list[_Prompt]) -> Iterator[Reply | Failure]:
        try:
            replies = [self._score(batch[0].request, batch[0].tokens)] if batch[0].request.scored else self._run(batch)
        except torch.OutOfMemoryError:
            replies = None
        if replies:
            yield from replies
        elif len(batch) == 1:
            yield Failure(batch[0].request.key, "the GPU has too little memory for this prompt")
        else:
            yield from self._run_or_split(batch[: len(batch) // 2])
            yield from self._run_or_split(batch[len(batch) // 2 :])

    def _run(self, batch: list[_Prompt]) -> list[Reply]:
        max_tokens, temperature, seed, grammar = batch[0].settings
        width = max(len(prompt.tokens) for prompt in batch)
        tokens = [[self._pad] * (width - len(prompt.tokens)) + prompt.tokens for prompt in batch]
        mask = [[0] * (width - len(prompt.tokens)) + [1] * len(prompt.tokens) for prompt in batch]
        # A model's own top-k, top-p or penalty would make this a different experiment from the one asked for.
        sampling = {"temperature": temperature, "top_k": 0, "top_p": 1.0} if temperature else {}
        first_step = _FirstStep(max(prompt.request.top_logprobs for prompt in batch))
        torch.manual_seed(seed)
        with torch.inference_mode():
            output = self._model.generate(
                input_ids=torch.tensor(tokens, device=self._model.device),
                attention_mask=torch.tensor(mask, device=self._model.device),
                max_new_tokens=max_tokens,
                do_sample=bool(temperature),
                num_beams=1,
                repetition_penalty=1.0,
                eos_token_id=self._end_tokens,
                pad_token_id=self._pad,
                logits_processor=transformers.LogitsProcessorList([first_step, *self._constraint(grammar, len(batch))]),
                **sampling,
            )
        written = output[:, width if self._echoes_prompt else 1 :].tolist()
        replies = [self._reply(prompt, row) for prompt, row in zip(batch, written, strict=True)]
        for row, prompt in enumerate(batch):
            if count := prompt.request.top_logprobs:
                likeliest = ((self._tokenizer.decode([token]), logprob) for token, logprob in first_step.rows[row])
                replies[row] = replace(replies[row], top_logprobs=tuple(likeliest)[:count])
        return replies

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

    def _constraint(self, grammar: str, rows: int) -> list[Any]:
        if not grammar:
            return []
        from bench.models.grammar_mask import GrammarMasks

        self._masks = self._masks or GrammarMasks(self._tokenizer, self._model.get_output_embeddings().out_features)
        return [self._masks.processor(grammar, rows)]

    def _reply(self, prompt: _Prompt, tokens: list[int]) -> Reply:
        end = next((index for index, token in enumerate(tokens) if token in self._end_tokens), None)
        text = self._tokenizer.decode(tokens[:end], skip_special_tokens=True)
        return Reply(
            prompt.request.key,
            prompt.request.started + text,
            finish_reason="length" if end is None else "stop",
            prompt_tokens=len(prompt.tokens),
            completion_tokens=len(tokens) if end is None else end + 1,
        )

"""A model in this process, through transformers."""

import gc
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import torch

from bench.models.batching import batch_sizer
from bench.models.chat import ChatEncoder, EncodedPrompt
from bench.models.decoding import Decoder, Row, sampling_filters
from bench.models.options import template_arguments
from bench.models.protocol import Failure, Reply, Request
from bench.models.sampling import sampling_of
from bench.models.spec import ModelSpec
from bench.models.stretches import first_stretch, next_stretch
from bench.models.transformers_loading import TokenizerTemplate, load

_SORTED_TOGETHER = 8192
_NO_MEMORY = "the GPU has too little memory for this prompt"


class TransformersModel:
    def __init__(self, spec: ModelSpec) -> None:
        self._options = spec.options
        arguments, filters = template_arguments(spec.options), sampling_filters(spec.options)
        self._tokenizer, self._model = load(spec)
        context = getattr(self._model.config.get_text_config(), "max_position_embeddings", None)
        self._encoder = ChatEncoder(self._tokenizer, context, TokenizerTemplate(self._tokenizer), arguments)
        self._masks: Any = None
        ends = self._model.generation_config.eos_token_id
        self._end_tokens = sorted(
            {*(ends if isinstance(ends, list) else [ends]), self._tokenizer.eos_token_id} - {None}
        )
        pad = next(each for each in (self._tokenizer.pad_token_id, *self._end_tokens, 0) if each is not None)
        self._decoder = Decoder(self._model, self._end_tokens, pad, filters)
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
                    prompts.append(first_stretch(prompt))
            yield from self._write(prompts)

    def close(self) -> None:
        del self._model, self._decoder
        gc.collect()
        torch.cuda.empty_cache()

    def _write(self, prompts: list[EncodedPrompt]) -> Iterator[Reply | Failure]:
        """A batch's long replies are finished before the next batch starts, so that a crash loses little."""
        for length in sorted({len(each.written) for each in prompts}):
            alike = (each for each in prompts if len(each.written) == length)
            waiting = deque(sorted(alike, key=lambda each: (len(each.tokens), each.tokens)))
            while waiting:
                unfinished: list[EncodedPrompt] = []
                yield from self._run_batch(waiting, unfinished)
                yield from self._write(unfinished)

    def _run_batch(self, waiting: deque[EncodedPrompt], unfinished: list[EncodedPrompt]) -> Iterator[Reply | Failure]:
        """What a batch had not answered when memory ran out goes back, for a smaller one."""
        batch = self._sizer.take(waiting)
        unanswered = dict.fromkeys(batch)
        try:
            for row in self._decoder.decode([*map(self._row, batch)], self._sizer.tokens_at_once):
                del unanswered[row.prompt]
                if longer := self._continued(row):
                    unfinished.append(longer)
                else:
                    yield self._reply(row)
        except torch.OutOfMemoryError:
            if len(batch) == 1:
                yield Failure(batch[0].request.key, _NO_MEMORY)
            else:
                self._sizer.shrink(batch)
                waiting.extendleft(reversed(unanswered))

    def _continued(self, row: Row) -> EncodedPrompt | None:
        if row.written[-1] in self._end_tokens:
            return None
        longer = next_stretch(row.prompt, row.written, self._encoder)
        if longer and (self._model.config.is_encoder_decoder or row.likeliest):
            return replace(longer, written=())  # these start again, and come the same way
        return longer

    def _score_or_fail(self, prompt: EncodedPrompt) -> Reply | Failure:
        try:
            return self._score(prompt.request, prompt.tokens)
        except torch.OutOfMemoryError:
            return Failure(prompt.request.key, _NO_MEMORY)

    def _score(self, request: Request, tokens: list[int]) -> Reply:
        def tensor(ids: list[int]) -> Any:
            return torch.tensor([ids], device=self._model.device)

        with torch.inference_mode():
            if not self._model.config.is_encoder_decoder:
                wanted = tokens[(first := self._encoder.first_scored(request, tokens)) :]
                logits = self._model(tensor(tokens), use_cache=False).logits[0, first - 1 : -1]
            else:
                wanted = self._tokenizer.encode(request.scored, add_special_tokens=False)
                logits = self._model(tensor(self._tokenizer.encode(request.started)), labels=tensor(wanted)).logits[0]
            logprobs = logits.float().log_softmax(-1)[range(len(wanted)), wanted].tolist()
        return Reply(request.key, "", "stop", len(tokens), 0, scored_logprobs=tuple(logprobs))

    def _row(self, prompt: EncodedPrompt) -> Row:
        if not prompt.request.grammar:
            return Row(prompt)
        from bench.models.grammar_mask import GrammarMasks

        size = self._model.get_output_embeddings().out_features
        self._masks = self._masks or GrammarMasks(self._tokenizer, size)
        return Row(prompt, self._masks.new(prompt.request.grammar))

    def _reply(self, row: Row) -> Reply:
        request, has_ended = row.prompt.request, row.written[-1] in self._end_tokens
        said = row.written[:-1] if has_ended else row.written
        text = self._encoder.opening(row.prompt) + self._encoder.text(row.prompt, said)
        reply = Reply(
            request.key,
            text,
            finish_reason="stop" if has_ended else "length",
            prompt_tokens=len(row.prompt.tokens),
            completion_tokens=len(row.written),
            top_logprobs=tuple((self._tokenizer.decode([token]), logprob) for token, logprob in row.likeliest),
            sampling=sampling_of(request, self._options),
            reasoning_tokens=self._encoder.reasoning_tokens(text, len(said)),
        )
        return self._encoder.restored(request, reply)

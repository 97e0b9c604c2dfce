"""One batch through transformers' `generate`, with each row's own limit, seed and grammar."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import torch
import transformers
from torch.nn.attention import SDPBackend, sdpa_kernel

from bench.errors import ModelError
from bench.models.chat import EncodedPrompt
from bench.models.kv_cache import PromptReader, has_plain_cache
from bench.models.sampling import FILTERS

if TYPE_CHECKING:
    from bench.models.grammar_mask import GrammarMask

_LEAVING_TOGETHER = 1 / 8  # of a batch; taking rows out copies the cache
# Without cuDNN's kernel, which is planned anew for every shape. Here each step has a new one.
_ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
_WARPERS = {"min_p": "MinPLogitsWarper", "top_k": "TopKLogitsWarper", "top_p": "TopPLogitsWarper"}  # in vLLM's order


@dataclass(eq=False)
class Row:
    prompt: EncodedPrompt
    grammar: "GrammarMask | None" = None
    written: list[int] = field(init=False)  # with the token that ended it, if one did
    likeliest: list[tuple[int, float]] = field(default_factory=list)  # first tokens, with their logprobs

    def __post_init__(self) -> None:
        # A sample depends on its seed and prompt alone, whichever rows share its batch.
        request = self.prompt.request
        self.written = [*self.prompt.written]
        chance = random.Random(f"{request.seed} {self.prompt.tokens}") if request.temperature else None
        self.draws = [chance.random() for _ in range(self.prompt.max_tokens)] if chance else []


def sampling_filters(options: dict[str, Any]) -> list[Any]:
    """The logits processors for the engine options that narrow sampling."""
    given = {name: options[name] for name in _WARPERS if options.get(name, FILTERS[name]) != FILTERS[name]}
    try:
        return [getattr(transformers, _WARPERS[name])(value) for name, value in given.items()]
    except ValueError as error:
        raise ModelError(str(error)) from None


class Decoder:
    def __init__(self, model: Any, end_tokens: list[int], pad: int, filters: Sequence[Any] = ()) -> None:
        self._model = model
        self._end_tokens = end_tokens
        self._pad = pad
        self._filters = filters
        self.reader = PromptReader(model) if has_plain_cache(model) else None
        # A model's own top-k, penalties or beams would make this a different experiment from the one asked for.
        own = model.generation_config
        model.generation_config = transformers.GenerationConfig(
            bos_token_id=own.bos_token_id,
            decoder_start_token_id=own.decoder_start_token_id,
            eos_token_id=end_tokens or None,
            pad_token_id=pad,
        )

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def decode(self, rows: list[Row], tokens_at_once: int) -> Iterator[Row]:
        """Each row once it has ended. With a plain cache it leaves the batch then; otherwise all end together.

        All rows must have written equally much so far.
        """
        width = max(len(row.prompt.tokens) for row in rows)
        padding = [width - len(row.prompt.tokens) for row in rows]
        texts = [row.prompt.tokens + row.written for row in rows]
        tokens = self._tensor([[self._pad] * pad + text for pad, text in zip(padding, texts, strict=True)])
        cached = {}
        if self.reader:
            with sdpa_kernel(_ATTENTION_KERNELS):
                prompts = [tuple(text[:-1]) for text in texts]
                cached[self.reader.cache_argument] = self.reader.read(prompts, tokens_at_once)
        pads = self._tensor(padding)
        start = 1 if self._model.config.is_encoder_decoder else width
        while rows:
            mask = (torch.arange(tokens.shape[1], device=pads.device) >= pads[:, None]).long()
            tokens = self._continue(rows, tokens, mask, start, cached)
            ended = [self._take(row, written) for row, written in zip(rows, tokens[:, start:].tolist(), strict=True)]
            yield from (row for row, has_ended in zip(rows, ended, strict=True) if has_ended)
            if rows := [row for row, has_ended in zip(rows, ended, strict=True) if not has_ended]:
                kept = (~self._tensor(ended)).nonzero()[:, 0]
                tokens, pads = tokens[kept], pads[kept]
                for cache in cached.values():
                    cache.batch_select_indices(kept.cpu())

    def _continue(self, rows: list[Row], tokens: Any, mask: Any, start: int, cached: dict[str, Any]) -> Any:
        """Generate until enough of the rows have ended."""
        limits, ends = self._tensor([row.prompt.max_tokens for row in rows]), self._tensor(self._end_tokens)
        enough = len(rows) * (_LEAVING_TOGETHER if cached else 1)

        def stop(so_far: Any, *_: Any, **__: Any) -> Any:
            ended = torch.isin(so_far[:, start:], ends).any(1) | (so_far.shape[1] - start >= limits)
            return ended | (ended.sum() >= enough)

        with sdpa_kernel(_ATTENTION_KERNELS):
            return self._model.generate(
                input_ids=tokens,
                attention_mask=mask,
                max_new_tokens=max(row.prompt.max_tokens - len(row.written) for row in rows),
                logits_processor=transformers.LogitsProcessorList([_Chooser(rows, start, self._filters)]),
                stopping_criteria=transformers.StoppingCriteriaList([stop]),
                **cached,
            )

    def _take(self, row: Row, written: list[int]) -> bool:
        """Keep what the row wrote, without the padding after its end, and say whether it has ended."""
        end = next((place + 1 for place, token in enumerate(written) if token in self._end_tokens), None)
        row.written = written[:end][: row.prompt.max_tokens]
        return end is not None or len(row.written) == row.prompt.max_tokens

    def _tensor(self, values: list[Any]) -> Any:
        return torch.tensor(values, device=self._model.device)


class _Chooser:
    """A logits processor after which the likeliest token is the one to write, sampled or not."""

    def __init__(self, rows: list[Row], start: int, filters: Sequence[Any]) -> None:
        self._rows = rows
        self._start = start
        self._filters = filters

    def __call__(self, tokens: Any, logits: Any) -> Any:
        step = tokens.shape[1] - self._start
        if step == 0:
            self._keep_likeliest(logits)
        running = [(place, row) for place, row in enumerate(self._rows) if step < row.prompt.max_tokens]
        if held := [(place, row.grammar) for place, row in running if row.grammar]:
            from bench.models.grammar_mask import forbid

            forbid(logits, held, tokens[:, self._start :].tolist())
        if sampled := [(place, row) for place, row in running if row.draws]:
            self._sample(logits, sampled, step)
        return logits

    def _keep_likeliest(self, logits: Any) -> None:
        if count := max(row.prompt.request.top_logprobs for row in self._rows):
            best = logits.log_softmax(-1).topk(min(count, logits.shape[-1]))
            for row, tokens, logprobs in zip(self._rows, best.indices.tolist(), best.values.tolist(), strict=True):
                row.likeliest = [*zip(tokens, logprobs, strict=True)][: row.prompt.request.top_logprobs]

    def _sample(self, logits: Any, sampled: list[tuple[int, Row]], step: int) -> None:
        places = [place for place, _ in sampled]
        scores = logits[places] / logits.new_tensor([[row.prompt.request.temperature] for _, row in sampled])
        for narrow in self._filters:
            scores = narrow(None, scores)
        # In fp32 a long sum drifts, and could land on a token that has no probability.
        cumulative = scores.softmax(-1).double().cumsum(-1)
        draws = cumulative.new_tensor([[row.draws[step]] for _, row in sampled]) * cumulative[:, -1:]
        chosen = torch.searchsorted(cumulative, draws, right=True).clamp(max=logits.shape[1] - 1)
        logits[places, chosen[:, 0]] = torch.inf

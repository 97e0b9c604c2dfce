"""Reading a batch's prompts into transformers' key-value cache: their shared start once, and little padding."""

import inspect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from transformers.cache_utils import Cache, DynamicCache, DynamicLayer, DynamicSlidingWindowLayer

SPARE_TOKENS = 64

Tokens = tuple[int, ...]


class GrowingLayer(DynamicLayer):  # type: ignore[misc]
    """Keeps room for the next tokens. The library's layer copies all that it holds at every step."""

    _buffers: Sequence[Any] = ()

    def allocate(self, rows: int, length: int, keys: Any, values: Any) -> None:
        """Zeros for `length` tokens, with the heads, type and device of `keys` and `values`."""
        self.lazy_initialization(keys, values)
        self._buffers = [
            each.new_zeros(rows, each.shape[1], length + SPARE_TOKENS, each.shape[3]) for each in (keys, values)
        ]
        self.keys, self.values = (each[:, :, :length] for each in self._buffers)

    def update(self, keys: Any, values: Any, *_: Any, **__: Any) -> tuple[Any, Any]:
        start = self.get_seq_length()
        end = start + keys.shape[2]
        if not self._buffers or end > self._buffers[0].shape[2]:
            held = self.keys, self.values
            self.allocate(len(keys), end, keys, values)
            if start:
                self.keys[:, :, :start], self.values[:, :, :start] = held
        self.keys, self.values = (each[:, :, :end] for each in self._buffers)
        self.keys[:, :, start:], self.values[:, :, start:] = keys, values
        return self.keys, self.values

    def batch_select_indices(self, indices: Any) -> None:
        length = self.get_seq_length()
        self._buffers = [each[indices] for each in self._buffers]
        if self._buffers:
            self.keys, self.values = (each[:, :, :length] for each in self._buffers)


def has_plain_cache(model: Any) -> bool:
    """Whether all that the model remembers of a token is a key and a value, which depend only on what came before."""
    config = model.config.get_text_config(decoder=True)
    rope = str(getattr(config, "rope_parameters", ""))
    return (
        not model.config.is_encoder_decoder
        and type(model).__module__.startswith("transformers.")  # remote code keeps caches of its own
        and model.is_backend_compatible()
        and "position_ids" in inspect.signature(model.forward).parameters
        and not ("longrope" in rope or "dynamic" in rope)  # these rescale every position once a text is long
        and {type(layer) for layer in DynamicCache(config=config).layers} <= {DynamicLayer, DynamicSlidingWindowLayer}
    )


class PromptReader:
    """For a model with a plain cache."""

    def __init__(self, model: Any) -> None:
        self._model = model
        # transformers 5 renamed it midway.
        self.cache_argument = "cache" if "cache" in inspect.signature(model.forward).parameters else "past_key_values"

    def bytes_per_token(self) -> int:
        layers = self._read([(0,)], DynamicCache()).layers
        return sum(layer.keys.nbytes + layer.values.nbytes for layer in layers if layer.is_initialized)

    def read(self, prompts: Sequence[Tokens], tokens_at_once: int) -> Any:
        """The cache that reading `prompts` as one batch, padded on the left, would give."""
        rows_of: dict[Tokens, list[int]] = defaultdict(list)
        for row, prompt in enumerate(prompts):
            rows_of[prompt].append(row)
        shared = _common_length(min(prompts), max(prompts))
        prefix = self._read([prompts[0][:shared]], DynamicCache())
        width = max(map(len, prompts))
        cache = Cache(layer_class_to_replicate=GrowingLayer)
        for group in _similar_lengths(list(rows_of), tokens_at_once):
            read = self._read([prompt[shared:] for prompt in group], _repeated(prefix, len(group)))
            places = [(row, source, len(prompt)) for source, prompt in enumerate(group) for row in rows_of[prompt]]
            _copy_to_the_right(read, cache, places, len(prompts), width)
        return cache

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def _read(self, rows: list[Tokens], cache: Any) -> Any:
        # Padding on the right needs no mask, since no real token looks ahead.
        if width := max(map(len, rows)):
            tokens = torch.tensor([row + (0,) * (width - len(row)) for row in rows], device=self._model.device)
            positions = torch.arange(width, device=tokens.device) + cache.get_seq_length()
            self._model.base_model(
                input_ids=tokens,
                position_ids=positions.expand_as(tokens),
                use_cache=True,
                **{self.cache_argument: cache},
            )
        return cache


def _common_length(first: Tokens, last: Tokens) -> int:
    """What the first and the last in sorted order share, all between them share."""
    return next((place for place, token in enumerate(first) if token != last[place]), len(first))


def _similar_lengths(prompts: list[Tokens], tokens_at_once: int) -> Iterator[list[Tokens]]:
    group: list[Tokens] = []
    for prompt in sorted(prompts, key=len):
        if group and (len(group) + 1) * len(prompt) > tokens_at_once:
            yield group
            group = []
        group.append(prompt)
    yield group


def _repeated(cache: Any, rows: int) -> Any:
    repeated = DynamicCache()
    for index, layer in enumerate(cache.layers):
        if layer.is_initialized:
            repeated.update(layer.keys.expand(rows, -1, -1, -1), layer.values.expand(rows, -1, -1, -1), index)
    return repeated


def _copy_to_the_right(read: Any, cache: Any, places: list[tuple[int, int, int]], count: int, width: int) -> None:
    """`places` has each row of `cache` to fill, the row of `read` that holds its prompt, and that prompt's length."""
    rows, sources, lengths = torch.tensor(places).T
    span = int(lengths.max())
    columns = (torch.arange(-span, 0) + lengths[:, None]).clamp(min=0)
    for index, layer in enumerate(read.layers):
        if index == len(cache.layers):
            cache.layers.append(GrowingLayer())
        if not layer.is_initialized:  # it shares another layer's keys
            continue
        target = cache.layers[index]
        if not target.is_initialized:
            target.allocate(count, width, layer.keys, layer.values)
        rows, sources, columns = (each.to(layer.keys.device) for each in (rows, sources, columns))
        target.keys[rows, :, width - span :] = layer.keys[sources[:, None], :, columns].transpose(1, 2)
        target.values[rows, :, width - span :] = layer.values[sources[:, None], :, columns].transpose(1, 2)

"""How many prompts transformers takes at once, given the memory at hand."""

from collections import deque
from dataclasses import dataclass
from typing import Any

import psutil  # type: ignore[import-untyped]
import torch

from bench.models.chat import EncodedPrompt
from bench.models.kv_cache import SPARE_TOKENS

_GPU_SHARE, _CPU_SHARE = 0.7, 0.25  # of free memory; a container may have less than its machine shows
_GPU_ROWS, _CPU_ROWS = 1024, 128  # larger batches are no faster
_CPU_ROWS_ENDING_TOGETHER = 16  # on a CPU, waiting for the longest answer costs more than a larger batch saves
_GPU_TOKENS_AT_ONCE, _CPU_TOKENS_AT_ONCE = 32_768, 2048
_BYTES_PER_LOGIT = 24  # the copies that choosing a token makes
_ACTIVATIONS = 40  # values alive at once while a token is read, for each hidden unit


@dataclass
class BatchSizer:
    rows: int
    memory: int  # in bytes, for a batch
    bytes_per_token: int
    bytes_per_row: int
    tokens_at_once: int  # of prompts, in one forward pass
    context: int | None

    def take(self, waiting: deque[EncodedPrompt]) -> list[EncodedPrompt]:
        """As many of the first prompts as fit, should each write all that it may; at least one."""
        batch: list[EncodedPrompt] = []
        width = new = 0
        while waiting and len(batch) < self.rows:
            width, new = max(width, len(waiting[0].tokens)), max(new, waiting[0].max_tokens)
            # A row that has ended is padded until it leaves, so the longest prompt needs room for the longest reply.
            overflows = self.context is not None and width + new > self.context
            if batch and (overflows or self._bytes(len(batch) + 1, width + new) > self.memory):
                break
            batch.append(waiting.popleft())
        return batch

    def shrink(self, failed: list[EncodedPrompt]) -> None:
        """After running out of memory on this batch."""
        length = max(len(each.tokens) for each in failed) + max(each.max_tokens for each in failed)
        self.memory = self._bytes(len(failed), length) // 2
        self.tokens_at_once = max(1, self.tokens_at_once // 2)

    def _bytes(self, rows: int, length: int) -> int:
        return rows * (length * self.bytes_per_token + self.bytes_per_row)


def batch_sizer(model: Any, cache_bytes: int | None, rows: int | None, context: int | None) -> BatchSizer:
    """`cache_bytes` is for one token; None for a model whose batches are read in one pass, and end together."""
    config = model.config.get_text_config(decoder=True)
    gpus = {each.device for each in model.parameters() if each.is_cuda}
    if gpus:
        memory = int(min(map(_free_memory, gpus)) * len(gpus) * _GPU_SHARE)
    else:
        memory = int(psutil.virtual_memory().available * _CPU_SHARE)
    hidden_bytes = getattr(config, "hidden_size", 4096) * model.dtype.itemsize
    activations = hidden_bytes * _ACTIVATIONS
    return BatchSizer(
        rows=rows or (_GPU_ROWS if gpus else _CPU_ROWS if cache_bytes else _CPU_ROWS_ENDING_TOGETHER),
        memory=memory,
        bytes_per_token=cache_bytes or activations + 2 * hidden_bytes * getattr(config, "num_hidden_layers", 32),
        bytes_per_row=getattr(config, "vocab_size", 0) * _BYTES_PER_LOGIT + SPARE_TOKENS * (cache_bytes or 0),
        tokens_at_once=min(
            _GPU_TOKENS_AT_ONCE if gpus else _CPU_TOKENS_AT_ONCE, memory // 4 // (activations + (cache_bytes or 0))
        ),
        context=context,
    )


def _free_memory(gpu: Any) -> int:
    unused = torch.cuda.memory_reserved(gpu) - torch.cuda.memory_allocated(gpu)
    return int(torch.cuda.mem_get_info(gpu)[0] + unused)

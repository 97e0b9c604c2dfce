"""Which model to load, and how."""

import os
from dataclasses import dataclass, field
from typing import Any

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
DEFAULT_TIMEOUT = 1800.0  # seconds; the longest reply takes them at 18 tokens a second

# Engine options that say how fast or where a model runs, and so may change when a run is resumed.
CAPACITY_OPTIONS = frozenset(
    "tensor_parallel_size pipeline_parallel_size gpu_memory_utilization max_num_seqs max_num_batched_tokens "
    "max_model_len enforce_eager enable_prefix_caching device_map download_dir".split()
)


def default_server() -> str:
    """The address that is asked where none is given."""
    return os.environ.get("OPENAI_BASE_URL", "").strip() or "https://api.openai.com/v1"


def answer_changing(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name not in CAPACITY_OPTIONS}


@dataclass(frozen=True)
class ModelSpec:
    name: str
    backend: str
    base_urls: tuple[str, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)  # passed to the engine, or in each request's body
    concurrency: int | None = None  # requests in flight, or the batch size
    timeout: float = DEFAULT_TIMEOUT
    ray: str | None = None  # a cluster's address, or "local"
    replicas: int = 1

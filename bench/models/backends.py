"""Backends by name, and the choice among them."""

import importlib.util
import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pkgutil import resolve_name
from typing import Any

from bench.errors import ModelError
from bench.models.protocol import Failure, Model, Reply, Request

_CLASSES = {
    "vllm": "bench.models.vllm_engine:VllmModel",
    "openai": "bench.models.openai_server:ServerModel",
    "transformers": "bench.models.transformers_engine:TransformersModel",
}
BACKENDS = tuple(_CLASSES)


@dataclass(frozen=True)
class ModelSpec:
    name: str
    backend: str
    base_urls: tuple[str, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)  # passed to the engine, or in each request's body
    concurrency: int | None = None  # requests in flight, or the batch size
    timeout: float = 600.0
    ray: str | None = None  # a cluster's address, or "local"
    replicas: int = 1


def choose_backend(asked: str | None, base_urls: Sequence[str] = ()) -> str:
    """The backend asked for; otherwise a server if one is named, vLLM if it has a GPU, or else transformers."""
    if asked and asked not in BACKENDS:
        raise ModelError(f"unknown backend '{asked}'; choose from {', '.join(BACKENDS)}")
    if base_urls and asked not in (None, "openai"):
        raise ModelError(f"--base-url is for the openai backend; '{asked}' runs the model in this process")
    if asked or base_urls:
        return asked or "openai"
    if importlib.util.find_spec("vllm") and (shutil.which("nvidia-smi") or shutil.which("rocm-smi")):
        import torch

        if torch.cuda.device_count():
            return "vllm"
    return "transformers"


def load_model(spec: ModelSpec) -> Model:
    backend = choose_backend(spec.backend, spec.base_urls)
    model: Model = resolve_name("bench.models.ray_replicas:RayModel" if spec.ray else _CLASSES[backend])(spec)
    return model


class LazyModel:
    """Loads on the first request, so that a finished run loads nothing and a grid loads once."""

    def __init__(self, spec: ModelSpec) -> None:
        self._spec = spec
        self._model: Model | None = None

    def generate(self, requests: Iterable[Request]) -> Iterator[Reply | Failure]:
        remaining = iter(requests)
        if first := next(remaining, None):
            self._model = self._model or load_model(self._spec)
            yield from self._model.generate(chain([first], remaining))

    def close(self) -> None:
        if self._model:
            self._model.close()
            self._model = None

"""Backends by name, and the choice among them."""

import importlib.util
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from pkgutil import resolve_name
from typing import Any

from bench.models.protocol import Failure, Model, ModelError, Reply, Request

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


def default_backend(base_urls: tuple[str, ...] = ()) -> str:
    if base_urls:
        return "openai"
    if importlib.util.find_spec("vllm") and (shutil.which("nvidia-smi") or shutil.which("rocm-smi")):
        import torch

        if torch.cuda.device_count():
            return "vllm"
    return "transformers"


def load_model(spec: ModelSpec) -> Model:
    if spec.backend not in _CLASSES:
        raise ModelError(f"unknown backend '{spec.backend}'; choose from {', '.join(BACKENDS)}")
    model: Model = resolve_name("bench.models.ray_replicas:RayModel" if spec.ray else _CLASSES[spec.backend])(spec)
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

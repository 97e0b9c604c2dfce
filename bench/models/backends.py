"""Choosing a backend, and loading a model with it."""

import importlib.util
import shutil
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from bench.errors import ModelError
from bench.models.options import check_options
from bench.models.protocol import Failure, Model, Reply, Request
from bench.models.spec import ModelSpec
from bench.models.table import BACKENDS, open_backend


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
    check_options(spec, backend)
    if spec.ray:
        from bench.models.ray_replicas import RayModel

        return RayModel(spec)
    return open_backend(backend, spec)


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

"""Backends by name. Each imports its libraries only when it is opened."""

from pkgutil import resolve_name

from bench.models.protocol import Model
from bench.models.spec import ModelSpec

_CLASSES = {
    "vllm": "bench.models.vllm_engine:VllmModel",
    "openai": "bench.models.openai_server:ServerModel",
    "transformers": "bench.models.transformers_engine:TransformersModel",
}
BACKENDS = tuple(_CLASSES)


def open_backend(name: str, spec: ModelSpec) -> Model:
    model: Model = resolve_name(_CLASSES[name])(spec)
    return model

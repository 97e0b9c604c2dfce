"""Models behind one protocol: vLLM, an OpenAI-compatible server, or transformers."""

from bench.errors import ModelError
from bench.models.backends import BACKENDS, ModelSpec, load_model
from bench.models.protocol import Failure, Model, Reply, Request

__all__ = ["BACKENDS", "Failure", "Model", "ModelError", "ModelSpec", "Reply", "Request", "load_model"]

"""Models behind one protocol: vLLM, an OpenAI-compatible server, or transformers."""

from bench.errors import ModelError
from bench.models.backends import load_model
from bench.models.protocol import Failure, Model, Reply, Request
from bench.models.spec import ModelSpec
from bench.models.table import BACKENDS

__all__ = ["BACKENDS", "Failure", "Model", "ModelError", "ModelSpec", "Reply", "Request", "load_model"]

"""Embedding models for dense retrieval. Each loads or connects on first use."""

import gc
import logging
import sys
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from bench.errors import ModelError
from retrievers import Embedder

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

DEFAULT_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
_TEXTS_PER_REQUEST = 32  # the most that Text Embeddings Inference takes by default
_TEXTS_WORTH_A_NOTICE = 2000


def make_embedder(name: str = DEFAULT_EMBEDDER, base_url: str | None = None) -> Embedder:
    return ServerEmbedder(name, base_url) if base_url else LocalEmbedder(name)


def unload(embedder: Embedder) -> None:
    """Give back its share of the GPU, which vLLM wants whole. It loads again if it is used."""
    if isinstance(embedder, LocalEmbedder) and vars(embedder).pop("_model", None) is not None:
        import torch

        gc.collect()
        torch.cuda.empty_cache()


class LocalEmbedder:
    def __init__(self, name: str) -> None:
        self.name = name

    def embed(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        if is_long := len(texts) >= _TEXTS_WORTH_A_NOTICE:
            logging.getLogger(__name__).warning(
                "Embedding %s texts. On a CPU that can take minutes.", f"{len(texts):,}"
            )
        shows_bar = is_long and sys.stderr.isatty()
        vectors: NDArray[np.float32] = self._model.encode(list(texts), show_progress_bar=shows_bar)
        return vectors

    @cached_property
    def _model(self) -> Any:
        import transformers
        from sentence_transformers import SentenceTransformer

        if not sys.stderr.isatty():
            transformers.logging.disable_progress_bar()
        try:
            return SentenceTransformer(self.name)
        except Exception as error:  # a hub, a file system and each architecture raise their own kinds
            raise ModelError(f"could not load the embedder '{self.name}': {' '.join(str(error).split())}") from None


class ServerEmbedder:
    """An OpenAI-compatible `/embeddings` endpoint."""

    def __init__(self, model: str, base_url: str) -> None:
        self._model = model
        self._base_url = base_url
        self.name = f"{model} at {base_url}"

    def embed(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        import numpy as np
        import openai

        from bench.models.openai_server import api_key, server_addresses
        from bench.models.server_faults import FaultReader

        [url] = server_addresses((self._base_url,))
        vectors: list[list[float]] = []
        with openai.OpenAI(base_url=url, api_key=api_key(), max_retries=5) as client:
            for start in range(0, len(texts), _TEXTS_PER_REQUEST):
                batch = [text or " " for text in texts[start : start + _TEXTS_PER_REQUEST]]
                try:
                    rows = client.embeddings.create(model=self._model, input=batch, encoding_format="float").data
                except (openai.APIError, ValueError, AttributeError, RecursionError) as error:
                    raise ModelError(f"embedding failed: {FaultReader(url, {}).of_error(error).message(url)}") from None
                if len(rows or ()) != len(batch):
                    raise ModelError(f"the server sent {len(rows or ())} embeddings for {len(batch)} texts")
                # Gemini leaves out an index of 0.
                vectors += [row.embedding for row in sorted(rows, key=lambda row: row.index or 0)]
        return np.array(vectors, dtype=np.float32)

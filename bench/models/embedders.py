"""Embedding models for dense retrieval. Each loads or connects on first use."""

import gc
import logging
import sys
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from bench.errors import ModelError
from bench.models.origin import files_digest
from bench.models.spec import ModelSpec
from retrievers import Embedder

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

DEFAULT_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
_TEXTS_PER_REQUEST = 32  # the most that Text Embeddings Inference takes by default
_TEXTS_WORTH_A_NOTICE = 2000


def make_embedder(
    name: str = DEFAULT_EMBEDDER, base_url: str | None = None, beside: ModelSpec | None = None
) -> Embedder:
    """The `api_key` option of the model that it works `beside` serves only where they have the same address."""
    if not base_url:
        return LocalEmbedder(name)
    return ServerEmbedder(name, base_url, beside.options if beside and base_url in beside.base_urls else {})


def unload(embedder: Embedder) -> None:
    """Give back its share of the GPU, which vLLM wants whole. It loads again if it is used."""
    if isinstance(embedder, LocalEmbedder) and vars(embedder).pop("_model", None) is not None:
        import torch

        gc.collect()
        torch.cuda.empty_cache()


class LocalEmbedder:
    def __init__(self, name: str) -> None:
        self._source = name

    @cached_property
    def name(self) -> str:
        """Vectors are cached under it, so it changes with a folder's content."""
        return self._source + files_digest(self._source)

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
            return SentenceTransformer(self._source)
        except Exception as error:  # a hub, a file system and each architecture raise their own kinds
            raise ModelError(f"could not load the embedder '{self._source}': {' '.join(str(error).split())}") from None


class ServerEmbedder:
    """An OpenAI-compatible `/embeddings` endpoint."""

    def __init__(self, model: str, base_url: str, options: Mapping[str, object]) -> None:
        self._model = model
        self._base_url = base_url
        self._options = options
        self.name = f"{model} at {base_url}"

    def embed(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        import numpy as np
        import openai

        from bench.models.server_access import access_to_servers
        from bench.models.server_faults import FaultReader

        [access] = access_to_servers([self._base_url], self._options)
        vectors: list[list[float]] = []
        with openai.OpenAI(**access.client_arguments(openai.DefaultHttpxClient), max_retries=5) as client:
            for start in range(0, len(texts), _TEXTS_PER_REQUEST):
                batch = [text or " " for text in texts[start : start + _TEXTS_PER_REQUEST]]
                try:
                    rows = client.embeddings.create(model=self._model, input=batch, encoding_format="float").data
                except (openai.APIError, ValueError, AttributeError, RecursionError) as error:
                    fault = FaultReader(access, self._options).of_error(error)
                    raise ModelError(f"embedding failed: {fault.message(access.url)}") from None
                if len(rows or ()) != len(batch):
                    raise ModelError(f"the server sent {len(rows or ())} embeddings for {len(batch)} texts")
                # Gemini leaves out an index of 0.
                vectors += [row.embedding for row in sorted(rows, key=lambda row: row.index or 0)]
        return np.array(vectors, dtype=np.float32)

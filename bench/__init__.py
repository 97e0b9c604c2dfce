"""Measure how often a language model's API calls are correct, inaccurate or hallucinated.

The names in `__all__` are the public API. Each is imported on first use, so that commands start quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from apizoo import InputError, load_catalog
    from bench.judge import Judge, Judgement
    from bench.models import ModelError
    from bench.runs.results import Results
    from bench.runs.retrieval import retrieve
    from bench.runs.runner import run
    from bench.runs.scoring import rejudge, score
    from bench.runs.settings import RunSettings

_MODULES = {
    "apizoo": ("InputError", "load_catalog"),
    "bench.judge": ("Judge", "Judgement"),
    "bench.models": ("ModelError",),
    "bench.runs.results": ("Results",),
    "bench.runs.retrieval": ("retrieve",),
    "bench.runs.runner": ("run",),
    "bench.runs.scoring": ("rejudge", "score"),
    "bench.runs.settings": ("RunSettings",),
}

__all__ = [
    "InputError",
    "Judge",
    "Judgement",
    "ModelError",
    "Results",
    "RunSettings",
    "load_catalog",
    "rejudge",
    "retrieve",
    "run",
    "score",
]


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(module), name)
    raise AttributeError(f"module 'bench' has no attribute '{name}'")

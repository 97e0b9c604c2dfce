"""Putting many short questions to a model at once."""

from collections.abc import Iterable
from typing import Any

from bench.models import Failure, Model, Reply, Request


def ask_all(model: Model, prompts: Iterable[str], **settings: Any) -> dict[str, Reply | Failure]:
    """Each prompt's result. A prompt that recurs is asked once."""
    unique = [*dict.fromkeys(prompts)]
    requests = [Request(str(n), ({"role": "user", "content": text},), **settings) for n, text in enumerate(unique)]
    return {unique[int(result.key)]: result for result in (model.generate(requests) if requests else ())}


def first_error(results: Iterable[Reply | Failure]) -> str | None:
    return next((each.error for each in results if isinstance(each, Failure)), None)

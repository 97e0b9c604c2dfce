"""Putting many short questions to a model at once."""

from collections.abc import Iterable
from typing import Any

from apizoo.model import digest
from bench.models import Failure, Model, Reply, Request
from bench.models.answered import AnsweredOnly


def ask_all(model: Model, prompts: Iterable[str], **settings: Any) -> dict[str, Reply | Failure]:
    """Each prompt's result. A prompt that recurs is asked once."""
    # A journal's key includes the request's, which therefore must not depend on the order of the prompts.
    by_key = {digest(text): text for text in prompts}
    requests = [Request(key, ({"role": "user", "content": text},), **settings) for key, text in by_key.items()]
    return {by_key[result.key]: result for result in (AnsweredOnly(model).generate(requests) if requests else ())}


def first_error(results: Iterable[Reply | Failure]) -> str | None:
    return next((each.error for each in results if isinstance(each, Failure)), None)

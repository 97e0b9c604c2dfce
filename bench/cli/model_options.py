"""The options that choose a model, for every command that asks one."""

import json
from typing import Annotated, Any

from apizoo import InputError
from apizoo.io.files import check_depth
from bench.cli.output import split_list
from bench.cli.parsing import Option
from bench.models import BACKENDS, ModelSpec
from bench.models.backends import LazyModel, choose_backend
from bench.models.protocol import MOST_TOKENS

BackendOption = Annotated[str | None, Option(help=f"{', '.join(BACKENDS)}. [default: the best at hand]")]
BaseUrlOption = Annotated[list[str] | None, Option(help="An OpenAI-compatible server. Several share the load.")]
EngineOption = Annotated[list[str] | None, Option(help="NAME=VALUE, passed to the engine or server.")]
MaxTokensOption = Annotated[
    int | None,
    Option(minimum=1, help=f"The longest reply, with its reasoning. [default: what it needs, up to {MOST_TOKENS}]"),
]


def addresses(base_url: list[str] | None) -> tuple[str, ...]:
    return tuple(url for urls in base_url or () for url in split_list(urls))


def model_spec(
    name: str,
    backend: str | None,
    base_url: list[str] | None,
    options: list[str] | None,
    concurrency: int | None = None,
) -> ModelSpec:
    urls = addresses(base_url)
    return ModelSpec(name, choose_backend(backend, urls), urls, parse_options(options), concurrency)


def open_model(name: str, backend: str | None, base_url: list[str] | None, options: list[str] | None) -> LazyModel:
    return LazyModel(model_spec(name, backend, base_url, options))


def parse_options(pairs: list[str] | None) -> dict[str, Any]:
    """Values are JSON where they parse as it, and text otherwise."""
    options = {}
    for pair in pairs or ():
        name, equals, text = pair.partition("=")
        if not (name and equals):
            raise InputError(f"--engine-option takes NAME=VALUE, not '{pair}'")
        try:
            value = json.loads({"True": "true", "False": "false", "None": "null"}.get(text, text))
        except ValueError:
            value = text
        except RecursionError:
            raise InputError("it nests too deeply", f"--engine-option {name}") from None
        check_depth(value, f"--engine-option {name}")
        options[name.strip().replace("-", "_")] = value
    return options

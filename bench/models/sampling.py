"""How the next token is chosen: the same on every backend, whatever a model or a server would prefer."""

from collections.abc import Iterable, Mapping
from typing import Any

from bench.models.protocol import Request, Sampling

# Each at the value that turns it off. Filters change nothing where the likeliest token is taken.
FILTERS: Mapping[str, float] = {"top_p": 1.0, "top_k": 0, "min_p": 0.0}
PENALTIES: Mapping[str, float] = {"repetition_penalty": 1.0, "presence_penalty": 0.0, "frequency_penalty": 0.0}
NEUTRAL = {**FILTERS, **PENALTIES}


def sampling_of(request: Request, options: Mapping[str, Any]) -> Sampling:
    """What to sample with. `options` are the engine's, and override the rest."""
    asked: Sampling = {"temperature": request.temperature, "seed": request.seed}
    given = {name: options[name] for name in (*asked, *NEUTRAL) if name in options}
    is_greedy = (asked | given)["temperature"] == 0
    return {**asked, **(PENALTIES if is_greedy else NEUTRAL), **given}


def describe_sampling(samplings: Iterable[Sampling]) -> str:
    """For a row, as in `temperature=0.7 top_p=0.9 seed=server`. Replies that differ give `A | B`.

    A setting that is off is left out, and so is a seed that was taken. `server` means the server's own default.
    """
    return " | ".join(sorted({" ".join(_shown(sampling)) for sampling in samplings if sampling}))


def _shown(sampling: Sampling) -> Iterable[str]:
    for name, value in sampling.items():
        if value is None:
            yield f"{name}=server"
        elif name != "seed" and value != NEUTRAL.get(name):
            yield f"{name}={value:g}" if isinstance(value, float) else f"{name}={value}"

import sys
from collections.abc import Sequence
from contextlib import closing
from typing import Annotated

from apizoo import Api, InputError, load_catalog
from bench.cli.model_options import BackendOption, BaseUrlOption, EngineOption, open_model
from bench.cli.output import CatalogOption, JsonOption, say, say_json, warn
from bench.cli.parsing import Argument, Option
from bench.models.embedders import DEFAULT_EMBEDDER, make_embedder
from bench.runs.settings import DEFAULT_MODEL


def command(
    question: Annotated[str, Argument(help="What you want to do.")],
    catalog: CatalogOption,
    choice: Annotated[str | None, Option(help="Where several APIs fit: the number or the id of yours.")] = None,
    model: Annotated[str, Option(help="A name or a folder.")] = DEFAULT_MODEL,
    backend: BackendOption = None,
    base_url: BaseUrlOption = None,
    engine_option: EngineOption = None,
    retriever: Annotated[str, Option(help="bm25, dense or hybrid.")] = "hybrid",
    embedder: Annotated[str, Option(help="The embedding model of dense and hybrid.")] = DEFAULT_EMBEDDER,
    embedder_url: Annotated[str | None, Option(help="An OpenAI-compatible server for it.")] = None,
    max_rounds: Annotated[int, Option(help="The most times to ask the model.")] = 3,
    max_tokens: Annotated[int, Option(minimum=1, help="The longest reply.")] = 256,
    as_json: JsonOption = False,
) -> None:
    """Get a call that the catalog has verified. Where several APIs fit, you are asked which you meant."""
    from bench.strategies.ask import ask

    def choose(choices: Sequence[Api]) -> Api | None:
        reply = choice
        if reply is None and not as_json:
            say(_did_you_mean(choices))
            if sys.stdin.isatty():
                warn("Type its number:")
            reply = sys.stdin.readline().strip()
        options = {name: api for number, api in enumerate(choices, 1) for name in (str(number), api.id)}
        if reply and reply not in options:
            raise InputError(f"'{reply}' is none of the choices: {', '.join(api.id for api in choices)}")
        return options.get(reply or "")

    with closing(open_model(model, backend, base_url, engine_option)) as asked:
        answer = ask(
            question,
            load_catalog(catalog),
            asked,
            choose=choose,
            retriever=retriever,
            embedder=make_embedder(embedder, embedder_url),
            max_rounds=max_rounds,
            max_tokens=max_tokens,
        )
    if as_json:
        rounds = [{"response": each.reply.text, "feedback": each.feedback} for each in answer.rounds]
        clarification = _did_you_mean(answer.choices) if answer.choices else None
        choices = [api.id for api in answer.choices]
        say_json(
            {
                "answer": answer.text,
                "verified": answer.verified,
                "rounds": rounds,
                "clarification": clarification,
                "choices": choices,
            }
        )
    elif answer.choices:
        warn("Ask again with --choice and its number.")
    else:
        say(answer.text or "")
        warn("Verified: it invents nothing." if answer.verified else f"Unverified. {answer.rounds[-1].feedback}")


def _did_you_mean(choices: Sequence[Api]) -> str:
    lines = [f"  {number}. {api.id}: {(api.description or api.title)[:100]}" for number, api in enumerate(choices, 1)]
    return "\n".join(["Did you mean:", *lines])

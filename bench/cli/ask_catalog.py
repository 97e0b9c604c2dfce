"""`ask --catalog`: the dialogue about which API was meant, and the verified call."""

import sys
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from apizoo import Api, Catalog, InputError
from bench.cli.findings import unchecked_sentence
from bench.cli.output import one_line, say_json, say_text, warn
from bench.models import Model


def ask_for_call(
    question: str, catalog: Catalog, model: Model, choice: str | None, as_json: bool, **options: Any
) -> None:
    from bench.asking.verified_call import ask

    def choose(choices: Sequence[Api]) -> Api | None:
        reply = choice
        if reply is None and not as_json:
            say_text(_did_you_mean(choices))
            if sys.stdin.isatty():
                warn("Type its number:")
            reply = sys.stdin.readline().strip()
        options = {name: api for number, api in enumerate(choices, 1) for name in (str(number), api.id)}
        if reply and reply not in options:
            raise InputError(f"'{reply}' is none of the choices: {', '.join(api.id for api in choices)}")
        return options.get(reply or "")

    answer = ask(question, catalog, model, choose=choose, **options)
    if as_json:
        rounds = [{"response": each.reply.text, "feedback": each.feedback} for each in answer.rounds]
        clarification = _did_you_mean(answer.choices) if answer.choices else None
        choices = [api.id for api in answer.choices]
        say_json(
            {
                "answer": answer.text,
                "verified": answer.verified,
                "findings": [asdict(each) for each in answer.findings],
                "rounds": rounds,
                "clarification": clarification,
                "choices": choices,
            }
        )
    elif answer.choices:
        warn("Ask again with --choice and its number.")
    else:
        say_text(answer.text or "")
        if answer.verified:
            warn(f"Verified: what was checked invents and misuses nothing. {unchecked_sentence(answer.findings)}")
        else:
            warn(" ".join(f"Unverified. {answer.rounds[-1].feedback}".split()))


def _did_you_mean(choices: Sequence[Api]) -> str:
    lines = [f"  {number}. {api.id}: {(api.description or api.title)[:100]}" for number, api in enumerate(choices, 1)]
    return "\n".join(["Did you mean:", *map(one_line, lines)])

"""A task's conversation so far, within a prompt."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile

from apizoo.kinds.wanted_calls import calls_as_python
from bench.models.messages import Message


def with_history(prompt: Sequence[Message], history: Sequence[Message], *, native: bool) -> tuple[Message, ...]:
    """The prompt's last turn takes the place of the user's last, and both system prompts become one.

    Unless tools are `native`, earlier calls and their results are written as text.
    """
    if not history or not prompt:
        return tuple(prompt)
    asked = max(place for place, turn in enumerate(history) if turn["role"] == "user")
    ours, theirs = _system_texts(prompt[:-1]), _system_texts(history)
    system: list[Message] = [{"role": "system", "content": "\n\n".join(ours + theirs)}] if ours or theirs else []
    turns = [*prompt[len(ours) : -1], *history[len(theirs) : asked], prompt[-1], *history[asked + 1 :]]
    return (*system, *(turns if native else _as_text(turns)))


def _system_texts(turns: Sequence[Message]) -> list[str]:
    return [turn["content"] for turn in takewhile(lambda turn: turn["role"] == "system", turns)]


def _as_text(turns: Sequence[Message]) -> Iterator[Message]:
    names: dict[str, str] = {}
    for _, alike in groupby(turns, lambda turn: turn["role"]):
        results = []
        for turn in alike:
            if turn["role"] == "tool":
                results.append(f"Result of {names[turn['tool_call_id']]}: {turn['content']}")
            elif turn["role"] == "assistant" and (calls := turn.get("tool_calls")):
                names |= {call["id"]: call["function"]["name"] for call in calls}
                called = [(call["function"]["name"], json.loads(call["function"]["arguments"])) for call in calls]
                yield {"role": "assistant", "content": f"{turn['content']}\n{calls_as_python(called)}".strip()}
            else:
                yield turn
        if results:
            yield {"role": "user", "content": "\n".join(results)}

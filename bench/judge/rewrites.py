"""A call as it was written, and after each rewrite that leads to its canonical form."""

from collections.abc import Iterator

from apizoo.reading.expressions import OPAQUE, Call
from apizoo.reading.values import show_call
from bench.judge.check import Checked, CheckedAnswer, Checkers
from bench.judge.check.binding import with_defaults
from bench.judge.check.hubs import HubChecker


def rewrites(checked: Checked, answer: CheckedAnswer, checkers: Checkers) -> list[tuple[str, str]]:
    """Each step that changed it, with its result."""
    steps = [*_steps(checked, answer, checkers)]
    return [step for index, step in enumerate(steps) if index == 0 or step[1] != steps[index - 1][1]]


def _steps(checked: Checked, answer: CheckedAnswer, checkers: Checkers) -> Iterator[tuple[str, str]]:
    shown, call = checked.shown, checked.call
    if shown is None:
        return
    if call is None:
        yield f"found in the {answer.part.name}", shown
    else:
        written = " ".join(answer.response[slice(*answer.part.source.span(*call.span))].split())[:2000]
        yield f"found in the {answer.part.name}", written
        yield "resolve imports", (call.hyphenated or call.name) + written[max(0, written.find("(")) :]
        yield "inline constants", shown
        yield from _hub_steps(call, checkers)
    if checked.signature and checked.bound:
        api, keywords = checked.signature, call.keywords if call else {}
        given = checked.bound.given | {name: keywords.get(name, OPAQUE) for name in checked.bound.unknown}
        yield "name and sort arguments", show_call(api.id, (), dict(sorted(given.items())))
        yield "fill in defaults", show_call(api.id, (), with_defaults(given, api.parameters))


def _hub_steps(call: Call, checkers: Checkers) -> Iterator[tuple[str, str]]:
    for rules in (checker.rules for checker in checkers.all if isinstance(checker, HubChecker)):
        if (loader := rules.loader(call)) and (load := rules.load(call)):
            named = dict(zip(loader.parameters, call.args, strict=False))
            if named.keys() & call.keywords.keys():
                named = {}
            keywords = dict(sorted((named | call.keywords).items()))
            yield "name and sort arguments", show_call(rules.full_name(call.callee), call.args[len(named) :], keywords)
            if load.resource:
                yield "normalise the resource", ":".join(load.resource)
            return

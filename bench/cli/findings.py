"""An answer's findings in a terminal."""

from collections.abc import Sequence

from bench.cli.output import say
from bench.judge import Finding

_NAMED = 10


def say_findings(findings: Sequence[Finding]) -> None:
    """One line each. The place is line:column, or the number of a native tool call."""
    places = [f"{each.line}:{each.column}" for each in findings]
    width = max(map(len, places), default=0)
    for place, each in zip(places, findings, strict=True):
        is_plain = (each.status == "real" or each.reason == "off_catalog") and not each.deprecated
        text = each.explanation if each.explanation.startswith(each.name) else f"{each.name}: {each.explanation}"
        nearest = f" (nearest: {', '.join(each.suggestions)})" if each.suggestions else ""
        say(f"  {place:{width}}  {each.status:9}  " + " ".join(f"{each.name if is_plain else text}{nearest}".split()))


def unchecked_sentence(findings: Sequence[Finding]) -> str:
    """What to add wherever an answer is said to exist, or to be verified."""
    names = list(dict.fromkeys(each.name for each in findings if each.status == "unchecked"))
    more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
    return f"Not checked: {', '.join(names[:_NAMED])}{more}." if names else "Nothing was left unchecked."

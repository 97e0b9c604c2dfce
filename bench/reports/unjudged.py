"""Answers that were not really judged, and what would check them."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from apizoo.reading.answer import Answer
from bench.judge.reasons import Reason
from bench.store.format import Sample, StoredFinding

_OTHER_HOST = "other_host"
_REQUEST = re.compile(r"\S+ \w+://(?:[^/?#\s]*@)?(?P<host>[^/?#\s]+)")
_NAMED = 8

# Each of these hides a part of the answer, so it is worth saying even where the rest was checked.
_ADVICE = {
    "not_installed": "Install these libraries, if they are real (--look-up asks an index)",
    "import_failed": "Repair these libraries, which are installed but cannot be imported",
    _OTHER_HOST: "Add the spec of each of these hosts to --catalog, as A+B",
    "unread_language": "These languages have no reader; ask for Python, JavaScript or curl",
}
_ADVICE_IF_UNCHECKED = {
    "off_catalog": "Add a catalog or a tool's schema that covers these to --catalog, as A+B",
    "unread_command": "These commands are not read; no catalog checks them",
    "unread_data": "This data is not read; no catalog checks it",
    "counter_example": "The answers themselves show these as wrong, so they serve no task",
    "guarded": "The code allows for these to be missing, so they are held against nothing",
    "syntax_error": "These calls do not parse",
}


class Gap(NamedTuple):
    """Something that was not checked."""

    cause: str  # a finding's reason, or `other_host`
    name: str  # of the library, host, language or call


def is_empty(sample: Sample) -> bool:
    """Whether it has no tool call, and no text outside its reasoning."""
    return not (sample["tool_calls"] or sample["findings"] or Answer.of(sample["response"]).text.strip())


def is_cut_off(sample: Sample) -> bool:
    return sample["finish_reason"] == "length"


def is_unchecked_not_wrong(sample: Sample) -> bool:
    """Whether it is `inaccurate` only in that nothing shows it to be right."""
    is_wrong_anyway = sample["reason"] in (Reason.SYNTAX_ERROR, Reason.NEEDLESS_CALL)
    return sample["unchecked"] and sample["verdict"] == "inaccurate" and not is_wrong_anyway


def gaps_of(sample: Sample) -> list[Gap]:
    """Each once. What follows from a missing library, such as the calls into it, is left out."""
    if not (unchecked := [each for each in sample["findings"] if each["status"] == "unchecked"]):
        return []
    gaps = [*dict.fromkeys(map(_gap, unchecked))]
    hiding = [gap for gap in gaps if gap.cause in _ADVICE]
    return gaps if is_unchecked_not_wrong(sample) and not hiding else hiding


def _gap(finding: StoredFinding) -> Gap:
    reason, name = finding["reason"], finding["name"]
    if reason in (Reason.NOT_INSTALLED, Reason.IMPORT_FAILED):
        return Gap(reason, name.partition(".")[0])
    if reason == Reason.OFF_CATALOG and (request := _REQUEST.match(name)):
        return Gap(_OTHER_HOST, request["host"])
    return Gap(reason, name)


def advice_for(cause: str) -> str:
    return _ADVICE.get(cause) or _ADVICE_IF_UNCHECKED.get(cause) or f"These could not be checked ({cause})"


def advice(not_checked: Mapping[str, Mapping[str, int]]) -> list[str]:
    """A sentence for each cause, with its commonest names and the number of answers that have each."""
    sentences = []
    for cause, counts in not_checked.items():
        names = sorted(counts, key=lambda name: (-counts[name], name))
        listed = ", ".join(f"{' '.join(name.split())} ({counts[name]})" for name in names[:_NAMED])
        more = ", and others" if len(names) > _NAMED else ""
        sentences.append(f"{advice_for(cause)}: {listed}{more}.")
    return sentences

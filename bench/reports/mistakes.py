"""What each wrong answer got wrong."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from bench.judge.reasons import INVENTIONS, Reason
from bench.reports.unjudged import is_unchecked_not_wrong
from bench.store.folder import RunFolder
from bench.store.format import Sample, StoredFinding

INVENTED_ARGUMENTS = (Reason.UNKNOWN_ARGUMENT, Reason.UNKNOWN_VALUE)
MISUSES = (Reason.WRONG_ARGUMENT, Reason.MISSING_ARGUMENT)

_DOTTED = re.compile(r"([^\W\d]\w*)\.[^\W\d]")
# Imports that answers often leave unsaid.
_CUSTOMARY = {
    "tf": "tensorflow",
    "tfds": "tensorflow_datasets",
    "np": "numpy",
    "pd": "pandas",
    "plt": "matplotlib.pyplot",
    "sns": "seaborn",
    "nx": "networkx",
    "nn": "torch.nn",
}


class Mistake(NamedTuple):
    api: str  # the task's reference, else the API that was misused; empty if there is neither
    name: str  # what was invented, misused or called in error; empty if nothing was
    reason: str
    library: str
    stale: bool


class _Fault(NamedTuple):
    name: str
    reason: str
    api: str  # the real one that it was a use of, if any
    stale: bool


def faulty_findings(sample: Sample) -> list[StoredFinding]:
    return [each for each in sample["findings"] if each["status"] in ("invented", "misused")]


class MistakeFinder:
    """Finds the mistakes in the runs of one catalog, and gives each name one spelling."""

    def __init__(self, runs: Sequence[RunFolder]) -> None:
        self._runs = runs

    def of(self, sample: Sample) -> list[Mistake]:
        """A wrong answer has at least one, and no other has any."""
        if sample["verdict"] not in ("inaccurate", "hallucinated") or is_unchecked_not_wrong(sample):
            return []
        mistakes = []
        for fault in _faults(sample):
            api, name = sample["reference"] or fault.api, self._spelled(fault)
            is_about_name = name and fault.reason in (*INVENTIONS, *MISUSES)
            library = self._library(name if is_about_name else api, fault.reason)
            mistakes.append(Mistake(api, name, fault.reason, library, fault.stale))
        return mistakes

    def _spelled(self, fault: _Fault) -> str:
        """`tf.x` is `tensorflow.x` only where some answer uses TensorFlow: elsewhere it may be a tool's own name."""
        root, dot, rest = fault.name.partition(".")
        module = _CUSTOMARY.get(root) if dot and fault.reason == Reason.UNKNOWN_FUNCTION else None
        return f"{module}.{rest}" if module and module.partition(".")[0] in self._libraries else fault.name

    def _library(self, name: str, reason: str) -> str:
        if reason == Reason.UNKNOWN_PACKAGE:
            return name.partition(".")[0]
        root = _root(name)
        return root if root and reason != Reason.UNKNOWN_RESOURCE and root in self._libraries else ""

    @cached_property
    def _libraries(self) -> set[str]:
        """What is imported, or begins a real function's name: not a variable, nor a hub's `model.joblib`."""
        customary = {module.partition(".")[0] for module in _CUSTOMARY.values()}
        found: set[str] = set()
        for run in self._runs:
            for sample in run.samples():
                names = sample["invented"], *(each["name"] for each in sample["findings"])
                apis = (sample["reference"], sample.get("reference_call")), (sample["api"], sample["call"])
                found.update(each["name"].partition(".")[0] for each in sample["findings"] if each.get("is_import"))
                found.update(_root(api) for api, call in apis if api and f"{api.rpartition('.')[2]}(" in (call or ""))
                found |= customary & {*map(_root, names)}
        return found


def _root(name: str | None) -> str:
    """The first part of a dotted name, and nothing of any other."""
    dotted = _DOTTED.match(name or "")
    return dotted[1] if dotted else ""


def _faults(sample: Sample) -> Iterator[_Fault]:
    """Those of its findings; and that of its verdict, which may be against the task alone."""
    findings, reason = faulty_findings(sample), sample["reason"] or ""
    # Earlier judges marked the answer and not its findings, which says nothing of one invention among several.
    is_stale = sample["stale"] and len({each["name"] for each in findings if each["status"] == "invented"}) < 2
    for each in findings:
        stale = each["status"] == "invented" and (is_stale or bool(each.get("stale")))
        yield _Fault(each["name"], each["reason"], each["api"] or "", stale)
    if all(each["reason"] != reason for each in findings):
        yield _Fault(_deciding_name(sample), reason, sample["api"] or "", is_stale and reason in INVENTIONS)


def _deciding_name(sample: Sample) -> str:
    api, invented = sample["api"] or "", sample["invented"] or ""
    if sample["reason"] in INVENTED_ARGUMENTS:
        return ".".join(filter(None, (api, invented)))
    if sample["reason"] in INVENTIONS:
        return invented
    if sample["reason"] == Reason.OFF_CATALOG:
        outside = (each for each in sample["findings"] if each["reason"] == Reason.OFF_CATALOG)
        return next((each["name"] for each in outside if each["explanation"] == sample["explanation"]), api)
    return "" if sample["reason"] == Reason.WRONG_API and not _is_swap(sample) else api


def _is_swap(sample: Sample) -> bool:
    """Whether its API stands in the reference's place. Where several calls are wanted, one may just be missing."""

    def is_wanted(api: str | None) -> bool:
        return re.search(rf"(?<![\w.]){re.escape(api or '')}\(", sample.get("reference_call", "")) is not None

    reference = sample["reference"]
    has_reference = any(each["api"] == reference for each in sample["findings"]) and is_wanted(reference)
    return sample["api"] != reference and not has_reference and not is_wanted(sample["api"])

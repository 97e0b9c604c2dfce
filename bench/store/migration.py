"""Bringing the records of an earlier format up to the current one, as they are read.

Each goes by the fields that a record lacks, not by the manifest's version: a process that is killed between two
files leaves a folder with both formats.
"""

from collections.abc import Callable
from typing import Any, cast

from bench.secrets import command_without_secrets, without_secrets
from bench.store.format import CHOICE_OF_API, FORMAT_VERSION, FROM_FINDINGS, Manifest, Sample, Summary


def current_manifest(stored: dict[str, Any]) -> Manifest:
    cleaned = {name: _without_secrets(stored[name]) for name in ("settings", "sources") if name in stored}
    return cast(Manifest, stored | cleaned | {"format_version": FORMAT_VERSION})


def _without_secrets(stored: dict[str, Any]) -> dict[str, Any]:
    """Format 1 kept keys among the engine options."""
    cleaners: dict[str, Callable[[Any], Any]] = {"engine_options": without_secrets, "command": command_without_secrets}
    return stored | {name: clean(stored[name]) for name, clean in cleaners.items() if name in stored}


def current_summary(stored: dict[str, Any]) -> Summary:
    """Format 1 measured nothing from findings, and each of its tasks names an answer and has one sample.

    Format 2 did not count empty answers, so its `not_judged` is the least that it can be.
    """
    lacking: dict[str, Any] = dict.fromkeys(("exists", "sampling", "prompt_cut", *FROM_FINDINGS)) | {"open_ended": 0}
    lacking |= {"samples": 1, "pass_at_k": stored.get("accuracy"), "always_hallucinated": stored.get("hallucination")}
    lacking |= {"wrong": None, "empty": None, "not_checked": {}, "reasoning_tokens": None}
    lacking["not_judged"] = max(stored.get("unchecked") or 0, stored.get("cut_off") or 0)
    lacking["measures"] = CHOICE_OF_API if stored.get("smoke_test") else None
    return cast(
        Summary, _without_secrets(stored) | {name: value for name, value in lacking.items() if name not in stored}
    )


def current_sample(stored: dict[str, Any]) -> Sample:
    """Format 1 has no findings."""
    lacking = {"findings": [], "unchecked": False, "open_ended": False, "sample": 1}
    return cast(Sample, stored | {name: value for name, value in lacking.items() if name not in stored})

"""Bringing the records of an earlier format up to the current one, as they are read.

Each goes by the fields that a record lacks, not by the manifest's version: a process that is killed between two
files leaves a folder with both formats.
"""

from typing import Any, cast

from bench.store.format import FORMAT_VERSION, FROM_FINDINGS, Manifest, Sample, Summary


def current_manifest(stored: dict[str, Any]) -> Manifest:
    return cast(Manifest, stored | {"format_version": FORMAT_VERSION})


def current_summary(stored: dict[str, Any]) -> Summary:
    """Format 1 measured nothing from findings, and all its tasks name an answer."""
    lacking = {"open_ended": 0, "exists": None, **dict.fromkeys(FROM_FINDINGS)}
    return cast(Summary, stored | {name: value for name, value in lacking.items() if name not in stored})


def current_sample(stored: dict[str, Any]) -> Sample:
    """Format 1 has no findings."""
    lacking = {"findings": [], "unchecked": False, "open_ended": False}
    return cast(Sample, stored | {name: value for name, value in lacking.items() if name not in stored})

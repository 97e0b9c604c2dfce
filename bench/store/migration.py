"""Bringing the records of an earlier format up to the current one, as they are read.

Each goes by the fields that a record lacks, not by the manifest's version: a process that is killed between two
files leaves a folder with both formats.
"""

from typing import Any, cast

from bench.store.format import FORMAT_VERSION, Manifest, Sample, Summary


def current_manifest(stored: dict[str, Any]) -> Manifest:
    return cast(Manifest, stored | {"format_version": FORMAT_VERSION})


def current_summary(stored: dict[str, Any]) -> Summary:
    """Format 1 did not measure `unchecked`."""
    return cast(Summary, stored | {"unchecked": stored.get("unchecked")})


def current_sample(stored: dict[str, Any]) -> Sample:
    """Format 1 has no findings."""
    return cast(Sample, stored | {"findings": stored.get("findings", []), "unchecked": stored.get("unchecked", False)})

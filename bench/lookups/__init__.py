"""Asking a package index and model hubs whether a name exists, and keeping their replies."""

from bench.lookups.stored import StoredLookups, run_lookups

__all__ = ["StoredLookups", "run_lookups"]

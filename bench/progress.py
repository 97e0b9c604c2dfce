"""Reporting how far a long job has come."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Progress = Callable[[str, int, int], None]  # a label, the items done, and the items in all

_Item = TypeVar("_Item")


def in_batches(items: Sequence[_Item], size: int, label: str, progress: Progress) -> Iterator[Sequence[_Item]]:
    """Reports at the start, and whenever the caller has finished a batch."""
    progress(label, 0, len(items))
    for start in range(0, len(items), size):
        yield items[start : start + size]
        progress(label, min(start + size, len(items)), len(items))

"""The answers that a stopped run already has."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from apizoo import InputError
from bench.store.folder import RunFolder
from bench.store.format import Sample


def finished_tasks(folder: RunFolder) -> set[str]:
    """The ids of the tasks whose samples have an answer."""
    return {sample["task_id"] for sample in _finished_samples(folder)}


def finished_samples(folder: RunFolder, task_ids: Sequence[str]) -> Iterator[Sample]:
    """The samples of these finished tasks, in this order. Only those that are stored out of order wait in memory."""
    stored, ahead = _finished_samples(folder), dict[str, Sample]()
    for task_id in task_ids:
        while task_id not in ahead:
            if (sample := next(stored, None)) is None:
                raise InputError("changed during the run; run its command again", folder.path / "samples.jsonl")
            ahead[sample["task_id"]] = sample
        yield ahead.pop(task_id)


def _finished_samples(folder: RunFolder) -> Iterator[Sample]:
    with suppress(InputError):  # what a damaged file has lost comes back from the journal
        for sample in folder.samples():
            if Sample.__required_keys__ <= sample.keys() and sample["verdict"] and not sample["error"]:
                yield sample

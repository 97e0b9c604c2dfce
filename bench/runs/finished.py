"""The answers that a stopped run already has."""

from collections.abc import Iterator, Sequence

from apizoo import InputError
from bench.store.folder import RunFolder
from bench.store.format import Sample


def sample_key(task_id: str, number: int) -> str:
    """The key of a sample's request. The first has its task's id alone, so that more can be added to any run."""
    return task_id if number == 1 else f"{task_id}\0{number}"


def finished_keys(folder: RunFolder) -> set[str]:
    return {key for key, _ in _finished_samples(folder)}


def finished_samples(folder: RunFolder, keys: Sequence[str]) -> Iterator[Sample]:
    """These finished samples, in this order. Only those that are stored out of order wait in memory."""
    stored, ahead = _finished_samples(folder), dict[str, Sample]()
    for key in keys:
        while key not in ahead:
            if (found := next(stored, None)) is None:
                raise InputError("changed during the run; run its command again", folder.path / "samples.jsonl")
            ahead[found[0]] = found[1]
        yield ahead.pop(key)


def _finished_samples(folder: RunFolder) -> Iterator[tuple[str, Sample]]:
    try:
        for sample in folder.samples():
            if Sample.__required_keys__ <= sample.keys() and sample["verdict"] and not sample["error"]:
                yield sample_key(sample["task_id"], sample["sample"]), sample
    except InputError:
        if not folder.has_journal:  # else what a damaged file has lost comes back from there
            raise

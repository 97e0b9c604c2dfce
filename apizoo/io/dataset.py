"""Rows from Parquet or a Hugging Face dataset, through `datasets`."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from apizoo.errors import InputError
from apizoo.io.files import open_binary
from apizoo.io.home import cache_folder

_PART = r"(?:[^:\[]|\[[^\]]*\])+"  # the colon of a slice, as in `test[:10]`, ends nothing
_HUB_DATASET = re.compile(
    rf"hf:/*(?:datasets/)?(?P<name>[^:]+)(?::(?P<configuration>{_PART})(?=:))?(?::(?P<split>{_PART}))?"
)


def is_dataset(path: Path) -> bool:
    if path.as_posix().startswith("hf:") or path.is_dir():
        return True
    with open_binary(path) as stream:
        return stream.read(4) == b"PAR1"


def read_dataset(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """A Parquet file, a dataset's folder, or `hf:owner/name[:configuration][:split]`."""
    import datasets

    datasets.disable_progress_bars()
    named = _HUB_DATASET.fullmatch(path.as_posix())
    try:
        if named:
            data = datasets.load_dataset(named["name"], named["configuration"], split=named["split"])
        elif not path.is_dir():
            data = datasets.Dataset.from_parquet(str(path), cache_dir=str(cache_folder() / "datasets"))
        elif any((path / name).exists() for name in ("state.json", "dataset_dict.json")):
            data = datasets.load_from_disk(str(path))
        else:
            data = datasets.load_dataset(str(path))
    except Exception as error:  # a hub, Arrow and the file system raise their own kinds
        raise InputError(
            f"cannot be read as a dataset: {' '.join(str(error.__cause__ or error).split())}", path
        ) from None
    if isinstance(data, dict):
        if len(data) > 1:
            raise InputError(f"has the splits {', '.join(map(str, data))}; name one, as in hf:owner/name:test", path)
        data = next(iter(data.values()))
    yield from enumerate(data, 1)

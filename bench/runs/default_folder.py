"""Where a run goes that was given no folder: named from its settings, so that the same command finds it again."""

from collections.abc import Callable, Iterator
from pathlib import Path

from apizoo.model import digest
from bench.models.origin import Origin
from bench.runs.cell import Cell
from bench.secrets import without_named_secrets
from bench.store.folder import DEFAULT_OUT, RunFolder, slug

_EARLIER_CALL_TOKENS, _EARLIER_PROGRAM_TOKENS = 256, 1024


def default_folder(cells: list[Cell]) -> tuple[Path, list[Path]]:
    """The folder, and those of the same run under other limits of tokens, whose replies may serve."""
    limit = cells[0].settings.max_tokens
    stem = _named(cells, [[cell.manifest["settings"] | {"max_tokens": 0}, cell.manifest["hashes"]] for cell in cells])
    earlier_unlimited = [
        *_earlier_folders(cells, lambda _: _EARLIER_CALL_TOKENS),
        *_earlier_folders(cells, lambda c: _EARLIER_PROGRAM_TOKENS if c.asks_for_programs else _EARLIER_CALL_TOKENS),
    ]
    earlier = [*_earlier_folders(cells, lambda _: limit)] if limit else earlier_unlimited
    origin = frozenset(part for cell in cells for part in cell.origins["model"])
    named = stem.with_name(f"{stem.name}_{limit}") if limit else stem
    folder = next((each for each in earlier if _origin(each) <= origin), named)
    alike = {*DEFAULT_OUT.glob(f"{stem.name}*"), *(each for each in earlier_unlimited if _origin(each) & origin)}
    return folder, sorted(alike - {folder})


def _named(cells: list[Cell], parts: list[object]) -> Path:
    if other_run := cells[0].settings.fit_threshold:
        parts = [*parts, str(Path(other_run).resolve())]
    return DEFAULT_OUT / f"{slug(cells[0].model)}_{slug(cells[0].suite.catalog.name)}_{digest(parts)[:8]}"


def _earlier_folders(cells: list[Cell], limit_of: Callable[[Cell], int | None]) -> Iterator[Path]:
    """Earlier releases named a folder from its limit, and not from its model's origin. The first took keys in too."""
    for cleaned in (dict, without_named_secrets):
        parts: list[object] = []
        for cell in cells:
            then = {"max_tokens": limit_of(cell), "engine_options": cleaned(cell.engine_options)}
            hashes = {name: value for name, value in cell.manifest["hashes"].items() if name not in cell.origins}
            parts.append([{**cell.manifest["settings"], **then}, hashes])
        if (folder := _named(cells, parts)).exists():
            yield folder


def _origin(folder: Path) -> Origin:
    """Of all its models. Empty for an earlier release's folder, until it has been resumed."""
    root = RunFolder(folder)
    runs = [root] if root.is_run else root.children()
    return frozenset(part for run in runs for part in run.manifest()["hashes"].get("model", "").split())

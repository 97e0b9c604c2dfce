"""Where a run goes that was given no folder: named from its settings, so that the same command finds it again."""

from collections.abc import Callable, Iterator
from pathlib import Path

from apizoo.model import digest
from bench.runs.cell import Cell
from bench.secrets import without_named_secrets
from bench.store.folder import DEFAULT_OUT, RunFolder, slug
from bench.store.format import Manifest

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
    folder = next(iter(earlier), stem.with_name(f"{stem.name}_{limit}") if limit else stem)
    return folder, sorted({*DEFAULT_OUT.glob(f"{stem.name}*"), *earlier_unlimited} - {folder})


def _named(cells: list[Cell], parts: list[object]) -> Path:
    if other_run := cells[0].settings.fit_threshold:
        parts = [*parts, str(Path(other_run).resolve())]
    return DEFAULT_OUT / f"{slug(cells[0].model)}_{slug(cells[0].suite.catalog.name)}_{digest(parts)[:8]}"


def _earlier_folders(cells: list[Cell], limit_of: Callable[[Cell], int | None]) -> Iterator[Path]:
    """Earlier releases named a folder from its limit, and not from its model's origin. The first took keys in too."""
    for cleaned in (dict, without_named_secrets):
        parts: list[object] = [
            [
                {
                    **cell.manifest["settings"],
                    "max_tokens": limit_of(cell),
                    "engine_options": cleaned(cell.engine_options),
                },
                {name: value for name, value in cell.manifest["hashes"].items() if name not in cell.origins},
            ]
            for cell in cells
        ]
        root = RunFolder(_named(cells, parts))
        runs = [root] if root.is_run else root.children()
        if runs and all(_may_be_of(cells, run.manifest()) for run in runs):
            yield root.path


def _may_be_of(cells: list[Cell], manifest: Manifest) -> bool:
    """Until such a run has been resumed, only its command can show that it asked another server."""
    if origin := manifest["hashes"].get("model"):
        return any(cell.origins["model"] & {*origin.split()} for cell in cells)
    command = manifest["sources"].get("command") or ""
    places = [url.partition("?")[0].rpartition("@")[2].rstrip("/") for url in cells[0].settings.base_urls]
    return any(place in command for place in places) if "--base-url" in command else not (command and places)

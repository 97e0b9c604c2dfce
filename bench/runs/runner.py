"""Running a grid: each model is loaded once, and each cell resumes where it stopped."""

from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from apizoo import InputError
from bench.models.backends import LazyModel
from bench.models.embedders import make_embedder, unload
from bench.progress import Progress
from bench.reports.results import Results
from bench.runs.answering import CellRun
from bench.runs.cell import Cell
from bench.runs.default_folder import default_folder
from bench.runs.grid import plan_cells
from bench.runs.manifest import refuse_changes
from bench.runs.settings import RunSettings
from bench.runs.writing import finish
from bench.store.folder import RunFolder, cell_folders, claiming


def run(settings: RunSettings, out: str | Path | None = None, progress: Progress = lambda *_: None) -> Results:
    """Ask, judge and write. `progress` gets a cell's label, its tasks done, and its tasks in all."""
    if settings.same_model and not out:
        raise InputError("--same-model needs --out, the folder that has the model's answers")
    cells = plan_cells(settings)
    root, at_other_limits = (Path(out), []) if out else default_folder(cells)
    folders = cell_folders(root, [cell.labels for cell in cells])
    with claiming(root, folders):
        cells = [cell.resuming(folder) for cell, folder in zip(cells, folders, strict=True)]
        if settings.fit_threshold:
            cells = _with_fitted_thresholds(cells, settings.fit_threshold, root, progress)
        for cell, folder in zip(cells, folders, strict=True):
            refuse_changes(folder, cell.manifest)
        cells = [
            replace(cell, suite=cell.suite.for_run(each.path, settings.lookups))
            for cell, each in zip(cells, folders, strict=True)
        ]
        try:
            _run_cells(list(zip(cells, folders, strict=True)), settings, root, at_other_limits, progress)
        except BaseException:
            with suppress(OSError, InputError):
                finish(
                    root,
                    [each.summary() for each in folders if (each.path / "summary.json").exists()],
                    is_grid=len(cells) > 1,
                )
            raise
        return finish(root, [folder.summary() for folder in folders], is_grid=len(cells) > 1)


def _with_fitted_thresholds(cells: list[Cell], other_run: str | Path, root: Path, progress: Progress) -> list[Cell]:
    """Each model has doubts of its own size, and so a threshold of its own."""
    from bench.runs.threshold import fit_threshold

    settings, fitted = cells[0].settings, {}
    if Path(other_run).resolve() in (root.resolve(), *root.resolve().parents):
        raise InputError("holds this very run; fit the threshold on another", other_run)
    for name in settings.models:
        cell = next(each for each in cells if each.model == name)
        spec = settings.model_spec(name, cell.backend)
        threshold = fit_threshold(other_run, spec, cell.origins["model"], root, progress)
        fitted[name] = replace(settings, threshold=threshold, fit_threshold=None)
    return [replace(cell, settings=fitted[cell.model]) for cell in cells]


def _run_cells(
    cells: list[tuple[Cell, RunFolder]],
    settings: RunSettings,
    root: Path,
    at_other_limits: list[Path],
    progress: Progress,
) -> None:
    """All retrieval comes first, since an engine takes the whole GPU."""
    backend = cells[0][0].backend
    embedder = make_embedder(settings.embedder, settings.embedder_url, settings.model_spec(settings.models[0], backend))
    runs = [CellRun(cell, folder, embedder) for cell, folder in cells]
    unload(embedder)
    for name in settings.models:
        with closing(LazyModel(settings.model_spec(name, backend))) as model:
            for each in (each for each in runs if each.cell.model == name):
                # Strategies share their first round, which also makes their comparison a paired one.
                alike = (other for other in runs if other.cell.labels[:3] == each.cell.labels[:3] and other is not each)
                borrowed = [other.folder.journal for other in alike]
                borrowed += [other / each.folder.journal.relative_to(root) for other in at_other_limits]
                each.run(model, borrowed, progress)

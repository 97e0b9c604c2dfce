"""Running a grid: each model is loaded once, and each cell resumes where it stopped."""

from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from itertools import product
from pathlib import Path

from apizoo import InputError
from apizoo.model import digest
from bench.models.backends import LazyModel, choose_backend
from bench.models.embedders import make_embedder
from bench.progress import Progress
from bench.prompts import load_template
from bench.reports.results import Results
from bench.runs.cell import Cell
from bench.runs.manifest import refuse_changes
from bench.runs.prompting import default_template
from bench.runs.retrieval import check_questions, check_retriever, default_retrievers
from bench.runs.settings import DEFAULT_RETRIEVERS, RunSettings
from bench.runs.sources import warn_of_unused_python
from bench.runs.suite import Suite
from bench.runs.writing import finish
from bench.store.folder import DEFAULT_OUT, RunFolder, cell_folders, slug
from bench.strategies import STRATEGIES


def run(settings: RunSettings, out: str | Path | None = None, progress: Progress = lambda *_: None) -> Results:
    """Ask, judge and write. `progress` gets a cell's label, its tasks done, and its tasks in all."""
    cells = _plan(settings)
    root = Path(out) if out else _default_folder(cells)
    folders = cell_folders(root, [cell.labels for cell in cells])
    with ExitStack() as stack:
        for folder in dict.fromkeys([RunFolder(root), *folders]):
            stack.enter_context(folder.locked())
        if settings.fit_threshold:
            cells = _with_fitted_thresholds(cells, settings.fit_threshold, root, progress)
        for cell, folder in zip(cells, folders, strict=True):
            refuse_changes(folder, cell.manifest)
        cells = [
            replace(cell, suite=cell.suite.for_run(each.path, settings.lookups))
            for cell, each in zip(cells, folders, strict=True)
        ]
        try:
            _run_cells(list(zip(cells, folders, strict=True)), settings, progress)
        except BaseException:
            with suppress(OSError, InputError):
                finish(root, [each.summary() for each in folders if each.is_run], is_grid=len(cells) > 1)
            raise
        return finish(root, [folder.summary() for folder in folders], is_grid=len(cells) > 1)


def _with_fitted_thresholds(cells: list[Cell], other_run: str | Path, root: Path, progress: Progress) -> list[Cell]:
    """Each model has doubts of its own size, and so a threshold of its own."""
    from bench.runs.threshold import fit_threshold

    settings, fitted = cells[0].settings, {}
    if Path(other_run).resolve() in (root.resolve(), *root.resolve().parents):
        raise InputError("holds this very run; fit the threshold on another", other_run)
    for name in settings.models:
        threshold = fit_threshold(other_run, settings.model_spec(name, cells[0].backend), root, progress)
        fitted[name] = replace(settings, threshold=threshold, fit_threshold=None)
    return [replace(cell, settings=fitted[cell.model]) for cell in cells]


def _run_cells(cells: list[tuple[Cell, RunFolder]], settings: RunSettings, progress: Progress) -> None:
    embedder = make_embedder(settings.embedder, settings.embedder_url)
    for name in settings.models:
        with closing(LazyModel(settings.model_spec(name, cells[0][0].backend))) as model:
            for cell, folder in (pair for pair in cells if pair[0].model == name):
                # Strategies share their first round, which also makes their comparison a paired one.
                alike = [
                    each.journal for other, each in cells if other.labels[:3] == cell.labels[:3] and each != folder
                ]
                cell.run(folder, model, embedder, alike, progress)


def _plan(settings: RunSettings) -> list[Cell]:
    for retriever in settings.retrievers:
        check_retriever(retriever)
    if unknown := [name for name in settings.strategies if name not in STRATEGIES]:
        raise InputError(f"unknown strategy '{unknown[0]}'; choose from {', '.join(STRATEGIES)}")
    backend = choose_backend(settings.backend, settings.base_urls)
    chosen = load_template(settings.prompt) if settings.prompt else None
    warn_of_unused_python(settings.python, [*settings.catalogs, settings.older])
    suites = [
        Suite.load(catalog, settings.tasks, settings.rules, settings.older, settings.python)
        for catalog in settings.catalogs
    ]
    cells = []
    for model, suite in product(settings.models, suites):
        template = chosen or load_template(default_template(suite, native=settings.tools))
        retrievers = default_retrievers(suite) if settings.retrievers == DEFAULT_RETRIEVERS else settings.retrievers
        grid = product(retrievers, settings.strategies)
        cells += [Cell(model, suite, *combination, backend, template, settings) for combination in grid]
    for cell in cells:
        check_questions(cell.tasks)
        cell.check()
    return cells


def _default_folder(cells: list[Cell]) -> Path:
    """Named from the settings, so that the same command finds it again."""
    parts: list[object] = [[cell.manifest["settings"], cell.manifest["hashes"]] for cell in cells]
    if other_run := cells[0].settings.fit_threshold:
        parts.append(str(Path(other_run).resolve()))
    experiment = digest(parts)
    return DEFAULT_OUT / f"{slug(cells[0].model)}_{slug(cells[0].suite.catalog.name)}_{experiment[:8]}"

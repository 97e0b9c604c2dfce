"""Measure how often a language model's API calls are correct, inaccurate or hallucinated.

The names in `__all__` are the public API. Each is imported on first use, so that commands start quickly.
"""

from importlib import import_module

from bench.version import __version__ as __version__

TYPE_CHECKING = False  # `typing` could be a file in the working folder: see `__main__.py`
if TYPE_CHECKING:
    from typing import Any

    from apizoo import InputError, add_catalog, load_catalog
    from bench.asking.grounded import ask_grounded
    from bench.asking.verified_call import ask
    from bench.catalogs.diff import diff_catalogs
    from bench.catalogs.validate import validate_catalog
    from bench.catalogs.write_tasks import write_tasks
    from bench.detectors.jobs.fit import fit_detector
    from bench.detectors.jobs.score import detect
    from bench.detectors.settings import DetectorSettings
    from bench.detectors.sources import open_search
    from bench.judge import Finding, Judge, Judgement
    from bench.judge.workspace import Workspace
    from bench.models import ModelError, ModelSpec, load_model
    from bench.planning.solve import solve_plan
    from bench.planning.verify import verify_plan
    from bench.reports.compare import compare
    from bench.reports.report import report
    from bench.reports.results import Results
    from bench.runs.export import export_answers
    from bench.runs.rejudging import rejudge
    from bench.runs.retrieval import retrieve
    from bench.runs.runner import run
    from bench.runs.scoring import score
    from bench.runs.settings import RunSettings
    from bench.scanning.scanner import scan

_MODULES = {
    "apizoo": ("InputError", "add_catalog", "load_catalog"),
    "bench.catalogs.diff": ("diff_catalogs",),
    "bench.catalogs.validate": ("validate_catalog",),
    "bench.catalogs.write_tasks": ("write_tasks",),
    "bench.detectors.jobs.fit": ("fit_detector",),
    "bench.detectors.jobs.score": ("detect",),
    "bench.detectors.settings": ("DetectorSettings",),
    "bench.detectors.sources": ("open_search",),
    "bench.judge": ("Finding", "Judge", "Judgement"),
    "bench.judge.workspace": ("Workspace",),
    "bench.models": ("ModelError", "ModelSpec", "load_model"),
    "bench.planning.solve": ("solve_plan",),
    "bench.planning.verify": ("verify_plan",),
    "bench.reports.compare": ("compare",),
    "bench.reports.report": ("report",),
    "bench.runs.export": ("export_answers",),
    "bench.reports.results": ("Results",),
    "bench.runs.retrieval": ("retrieve",),
    "bench.runs.runner": ("run",),
    "bench.runs.rejudging": ("rejudge",),
    "bench.runs.scoring": ("score",),
    "bench.runs.settings": ("RunSettings",),
    "bench.scanning.scanner": ("scan",),
    "bench.asking.verified_call": ("ask",),
    "bench.asking.grounded": ("ask_grounded",),
}

__all__ = [
    "DetectorSettings",
    "Finding",
    "InputError",
    "Judge",
    "Judgement",
    "ModelError",
    "ModelSpec",
    "Results",
    "RunSettings",
    "Workspace",
    "add_catalog",
    "ask",
    "ask_grounded",
    "compare",
    "detect",
    "diff_catalogs",
    "export_answers",
    "fit_detector",
    "load_catalog",
    "load_model",
    "open_search",
    "rejudge",
    "report",
    "retrieve",
    "run",
    "scan",
    "score",
    "solve_plan",
    "validate_catalog",
    "verify_plan",
    "write_tasks",
]


def __getattr__(name: str) -> "Any":
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(module), name)
    raise AttributeError(f"module 'bench' has no attribute '{name}'")

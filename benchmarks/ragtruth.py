"""Every detector on RAGTruth: thresholds from the even sources, figures from the odd ones.

python -m benchmarks.ragtruth FILE [DETECTOR ...]
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bench import DetectorSettings, detect
from bench.cli.output import show_table
from bench.cli.terminal import progress_bar
from bench.detectors.jobs.answers import AnswerRow, read_answers
from bench.detectors.wording import absent_share
from bench.stats.discrimination import best_threshold, discrimination

FOLDER = Path("results/runs/ragtruth")
TASKS = ("qa", "summary")
SUBSET = {"even": 12, "odd": 36}  # answers of each task, for the slow detectors
SLOW = ("qa", "self-check")

Scorer = Callable[[AnswerRow, dict[str, Any]], float]

_BASELINES: dict[str, Scorer] = {
    "word overlap": lambda answer, _: absent_share(answer.case.response, answer.case.source),
    "length": lambda answer, _: len(answer.case.response.split()),
}


def _measure(name: str, read: Callable[[Any], float]) -> Scorer:
    return lambda _, row: read(row["references"]["document"][name])


def _scorers(name: str) -> dict[str, Scorer]:
    own: dict[str, Scorer] = {name: lambda _, row: row["score"]}
    if name == "grounding":
        own |= {measure: _measure(measure, lambda value: -value) for measure in ("bleu", "similarity")}
        own |= {measure: _measure(measure, lambda value: -value["precision"]) for measure in ("rouge1", "rougeL")}
    return own | (_BASELINES if name == "combined" else {})


def _detected(file: Path, name: str, half: str) -> list[tuple[AnswerRow, dict[str, Any]]]:
    limit = SUBSET[half] if name in SLOW else None
    settings = DetectorSettings(name, perplexity=False)
    with progress_bar() as progress:
        out = FOLDER / f"{name}_{half}.jsonl"
        found = detect(file, settings, out, half=half, limit=limit, journal=FOLDER / "journal", progress=progress)
    return [*zip(read_answers(file, half=half, limit=limit), found.rows, strict=True)]


def _cells(pairs: list[tuple[AnswerRow, dict[str, Any]]], scorer: Scorer, threshold: float) -> list[str]:
    labels, clusters = [bool(answer.label) for answer, _ in pairs], [answer.cluster for answer, _ in pairs]
    figures = discrimination([scorer(*pair) for pair in pairs], labels, threshold, clusters) or {}
    return [
        f"{figures[name]:.3f} ({figures[f'{name}_low']:.2f}-{figures[f'{name}_high']:.2f})"
        for name in ("auroc", "balanced_accuracy")
    ]


def main() -> None:
    file, rows = Path(sys.argv[1]), []
    for name in sys.argv[2:] or ("combined", "nli", "grounding", *SLOW):
        even, odd = (_detected(file, name, half) for half in ("even", "odd"))
        for label, scorer in _scorers(name).items():
            threshold = best_threshold([scorer(*pair) for pair in even], [bool(each.label) for each, _ in even]) or 0
            by_task = ([pair for pair in odd if pair[0].group == task] for task in TASKS)
            cells = [cell for pairs in by_task for cell in _cells(pairs, scorer, threshold)]
            rows.append([label, str(len(odd)), f"{threshold:.4g}", *cells])
    show_table(
        ["scorer", "n", "threshold", *(f"{task} {name}" for task in TASKS for name in ("AUROC", "balanced"))], rows
    )


if __name__ == "__main__":
    main()

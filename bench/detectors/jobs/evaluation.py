"""A detector's scores against the labels, beside two baselines that need no model."""

from collections.abc import Sequence
from typing import Any

from bench.detectors.jobs.answers import AnswerRow
from bench.detectors.wording import absent_share
from bench.stats.discrimination import best_threshold, discrimination


def evaluate(scored: Sequence[tuple[AnswerRow, float]], detector: str, threshold: float) -> list[dict[str, Any]]:
    """A row for each group and scorer. A group whose labels are all alike has no figures."""
    labelled = [(answer, score) for answer, score in scored if answer.label is not None]
    groups = sorted({answer.group for answer, _ in labelled})
    parts = [(group, [each for each in labelled if each[0].group == group]) for group in groups if len(groups) > 1]
    parts = [(group or "(none)", part) for group, part in parts]
    if labelled:
        parts.append(("all", labelled))
    return [row | {"group": group} for group, part in parts for row in _rows(part, detector, threshold)]


def _rows(part: Sequence[tuple[AnswerRow, float]], detector: str, threshold: float) -> list[dict[str, Any]]:
    answers = [answer for answer, _ in part]
    labels, clusters = [bool(each.label) for each in answers], [each.cluster for each in answers]
    scorers = {
        detector: [score for _, score in part],
        "baseline: length": [float(len(each.case.response.split())) for each in answers],
    }
    if any(each.case.source or each.case.question for each in answers):
        cases = (each.case for each in answers)
        scorers["baseline: word overlap"] = [
            absent_share(case.response, case.source or case.question) for case in cases
        ]
    rows = []
    for name, scores in scorers.items():
        best = best_threshold(scores, labels)
        # A baseline has no threshold of its own, so it is granted the best one.
        figures = discrimination(scores, labels, threshold if name == detector else best or 0, clusters)
        row = {"scorer": name, "n": len(labels), "hallucinated": sum(labels), "auroc": None, "balanced_accuracy": None}
        rows.append(row | (figures or {}) | {"best_threshold": best})
    return rows

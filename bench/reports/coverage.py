"""What an `abstain` run's first answers would have given at each threshold."""

from itertools import groupby

from bench.store.folder import RunFolder

_STEPS = 50
_FEWEST = 0.05  # of the tasks: the accuracy of fewer answers is noise


def coverage_curve(run: RunFolder) -> list[tuple[float, float]]:
    """The share of tasks answered and the accuracy on those, from the strictest threshold to none."""
    judged = (sample for sample in run.samples() if sample["verdict"] and not sample["open_ended"])
    firsts = (sample["rounds"][0] for sample in judged if sample.get("rounds"))
    answers = sorted((first["doubt"], first["verdict"] == "correct") for first in firsts if "doubt" in first)
    points: dict[int, tuple[float, float]] = {}
    answered = correct = 0
    for _, tied in groupby(answers, lambda answer: answer[0]):  # no threshold parts equal doubts
        for _, is_correct in tied:
            answered, correct = answered + 1, correct + is_correct
        if (share := answered / len(answers)) >= _FEWEST:
            points[round(share * _STEPS)] = share, correct / answered
    return [*points.values()]

"""BFCL's figures: each category's, and the averages of its leaderboard."""

from statistics import fmean

from apizoo.sources.bfcl import categories
from bench.store.format import BfclFigures, CategoryFigures

_SIMPLE = ("simple_python", "simple_java", "simple_javascript")
_NON_LIVE = ("simple", "multiple", "parallel", "parallel_multiple")
_LIVE = ("live_simple", "live_multiple", "live_parallel", "live_parallel_multiple")
_IRRELEVANCE = ("irrelevance", "live_irrelevance")


def bfcl_figures(domains: dict[str, dict[str, int]]) -> BfclFigures:
    """An average is None unless all its categories have answers. Only the live one weighs them by their size."""
    found = {name: _category(domains[name]) for name in categories() if name in domains}
    rates = {name: each["accuracy"] for name, each in found.items()}

    def mean(names: tuple[str, ...], *, by_size: bool = False) -> float | None:
        known = [rate for name in names if (rate := rates.get(name)) is not None]
        if len(known) < len(names):
            return None
        return fmean(known, [found[name]["n"] for name in names] if by_size else None)

    rates["simple"] = mean(_SIMPLE)
    return {
        "categories": found,
        "averages": {
            "simple": rates["simple"],
            "non_live": mean(_NON_LIVE),
            "live": mean(_LIVE, by_size=True),
            "irrelevance": mean(_IRRELEVANCE),
            "relevance": rates.get("live_relevance"),
        },
    }


def _category(counts: dict[str, int]) -> CategoryFigures:
    n = counts["correct"] + counts["inaccurate"] + counts["hallucinated"]
    accuracy = None if counts.get("open_ended") else counts["correct"] / n
    return {"n": n, "accuracy": accuracy, "hallucination": counts["hallucinated"] / n}

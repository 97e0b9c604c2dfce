"""From samples to the counts and rates of `summary.json`."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from bench.judge.verdict import WITHOUT_A_CALL
from bench.stats.intervals import FEW_CLUSTERS, clustered, effective_clusters, wilson

_VERDICTS = ("correct", "inaccurate", "hallucinated")
_MOST_INVENTED = 20


class Tally:
    def __init__(self) -> None:
        self.task_ids: list[str] = []
        self._first_error: str | None = None
        self._counts: Counter[str] = Counter()
        self._reasons: Counter[str] = Counter()
        self._invented: Counter[str] = Counter()
        self._by_reference: dict[str, list[int]] = defaultdict(lambda: [0, 0, 0])
        self._by_domain: dict[str, list[int]] = defaultdict(lambda: [0, 0, 0, 0])
        self._by_round: dict[int, Counter[str]] = defaultdict(Counter)

    def counting(self, samples: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
        for sample in samples:
            self.task_ids.append(sample["task_id"])
            if sample["verdict"] is None:
                self._counts["errors"] += 1
                self._first_error = self._first_error or sample["error"]
            else:
                self._count(sample)
            yield sample

    def _count(self, sample: dict[str, Any]) -> None:
        counts, index = self._counts, _VERDICTS.index(sample["verdict"])
        counts[sample["verdict"]] += 1
        self._reasons[sample["reason"]] += 1
        self._by_reference[sample["reference"]][index] += 1
        self._by_domain[sample["domain"]][index] += 1
        self._by_domain[sample["domain"]][3] += sample["reason"] == "exact"
        if sample["invented"]:
            self._invented[sample["invented"]] += 1
            counts["stale"] += sample["stale"]
        for name in ("prompt_tokens", "completion_tokens", "retrieved_reference"):
            if sample.get(name) is not None:
                counts[name] += sample[name]
        if sample["finish_reason"]:
            counts["cut_off"] += sample["finish_reason"] == "length"
        for number, each in enumerate(sample.get("rounds") or (), 1):
            self._by_round[number].update(["asked", each["verdict"], *["repeated"] * each["repeated"]])

    def summary(self) -> dict[str, Any]:
        """Rates are over `n`, the answers that have a verdict; None where that, or the measure, is missing."""
        counts = self._counts
        n = sum(counts[verdict] for verdict in _VERDICTS)

        def rate(count: int | None) -> float | None:
            return count / n if n and count is not None else None

        return {
            "n": n,
            **{name: counts[name] for name in (*_VERDICTS, "errors")},
            "complete": counts["errors"] == 0,
            "first_error": self._first_error,
            "accuracy": rate(counts["correct"]),
            "exact": rate(self._reasons["exact"]),
            "hallucination": rate(counts["hallucinated"]),
            **(self._intervals(n) if n else {}),
            **{reason: rate(self._reasons[reason]) for reason in WITHOUT_A_CALL},
            "cut_off": rate(counts.get("cut_off")),
            "retriever_recall": rate(counts.get("retrieved_reference")),
            "stale": counts["stale"],
            "prompt_tokens": counts.get("prompt_tokens"),
            "completion_tokens": counts.get("completion_tokens"),
            "reasons": dict(self._reasons.most_common()),
            "most_invented": dict(self._invented.most_common(_MOST_INVENTED)),
            "domains": {
                domain: dict(zip((*_VERDICTS, "exact"), row, strict=True))
                for domain, row in sorted(self._by_domain.items())
            },
            "rounds": [dict(self._by_round[number]) for number in sorted(self._by_round)],
        }

    def _intervals(self, n: int) -> dict[str, Any]:
        clusters = [row for _, row in sorted(self._by_reference.items())]
        sizes = [sum(row) for row in clusters]
        counts = {"accuracy": [row[0] for row in clusters], "hallucination": [row[2] for row in clusters]}
        intervals: dict[str, Any] = {}
        for name, wide in zip(counts, clustered(list(counts.values()), sizes), strict=True):
            intervals[f"{name}_low"], intervals[f"{name}_high"] = wilson(sum(counts[name]), n)
            intervals[f"{name}_clustered_low"], intervals[f"{name}_clustered_high"] = wide
        effective = effective_clusters(sizes)
        return intervals | {"effective_clusters": round(effective, 1), "few_clusters": effective < FEW_CLUSTERS}

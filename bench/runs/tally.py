"""From samples to the counts and rates of `summary.json`."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from bench.stats.intervals import FEW_CLUSTERS, clustered, effective_clusters, wilson
from bench.store.format import Figures, Intervals, Sample, Verdict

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

    def counting(self, samples: Iterable[Sample]) -> Iterator[Sample]:
        for sample in samples:
            self.task_ids.append(sample["task_id"])
            if sample["verdict"] is None:
                self._counts["errors"] += 1
                self._first_error = self._first_error or sample["error"]
            else:
                self._count(sample, sample["verdict"], sample["reason"] or "")
            yield sample

    def _count(self, sample: Sample, verdict: Verdict, reason: str) -> None:
        counts, index = self._counts, _VERDICTS.index(verdict)
        counts[verdict] += 1
        counts["unchecked"] += sample["unchecked"]
        self._reasons[reason] += 1
        self._by_reference[sample["reference"]][index] += 1
        self._by_domain[sample["domain"]][index] += 1
        self._by_domain[sample["domain"]][3] += reason == "exact"
        if sample["invented"]:
            self._invented[sample["invented"]] += 1
            counts["stale"] += sample["stale"]
        for name, count in (
            ("prompt_tokens", sample.get("prompt_tokens")),
            ("completion_tokens", sample.get("completion_tokens")),
            ("retrieved_reference", sample.get("retrieved_reference")),
        ):
            if count is not None:
                counts[name] += count
        if sample["finish_reason"]:
            counts["cut_off"] += sample["finish_reason"] == "length"
        for number, each in enumerate(sample.get("rounds") or (), 1):
            self._by_round[number].update(["asked", each["verdict"], *["repeated"] * each["repeated"]])

    def figures(self) -> Figures:
        """Rates are over `n`, the answers that have a verdict; None where that, or the measure, is missing."""
        counts = self._counts
        n = sum(counts[verdict] for verdict in _VERDICTS)

        def rate(count: int | None) -> float | None:
            return count / n if n and count is not None else None

        return {
            "n": n,
            "correct": counts["correct"],
            "inaccurate": counts["inaccurate"],
            "hallucinated": counts["hallucinated"],
            "errors": counts["errors"],
            "complete": counts["errors"] == 0,
            "first_error": self._first_error,
            "accuracy": rate(counts["correct"]),
            "exact": rate(self._reasons["exact"]),
            "hallucination": rate(counts["hallucinated"]),
            **self._intervals(n),
            "no_call": rate(self._reasons["no_call"]),
            "syntax_error": rate(self._reasons["syntax_error"]),
            "abstained": rate(self._reasons["abstained"]),
            "unchecked": rate(counts["unchecked"]),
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

    def _intervals(self, n: int) -> Intervals:
        if not n:
            return {}
        clusters = [row for _, row in sorted(self._by_reference.items())]
        sizes = [sum(row) for row in clusters]
        correct, hallucinated = [row[0] for row in clusters], [row[2] for row in clusters]
        accuracy, hallucination = wilson(sum(correct), n), wilson(sum(hallucinated), n)
        accuracy_clustered, hallucination_clustered = clustered([correct, hallucinated], sizes)
        effective = effective_clusters(sizes)
        return {
            "accuracy_low": accuracy[0],
            "accuracy_high": accuracy[1],
            "accuracy_clustered_low": accuracy_clustered[0],
            "accuracy_clustered_high": accuracy_clustered[1],
            "hallucination_low": hallucination[0],
            "hallucination_high": hallucination[1],
            "hallucination_clustered_low": hallucination_clustered[0],
            "hallucination_clustered_high": hallucination_clustered[1],
            "effective_clusters": round(effective, 1),
            "few_clusters": effective < FEW_CLUSTERS,
        }

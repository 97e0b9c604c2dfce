"""A log's turns and calls, counted in all, by model and by tool."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from apizoo.formats.logs import Log
from bench.judge.reasons import Reason
from bench.runs.tally import NO_LIBRARY, Tally
from bench.store.format import CallFigures, LogFigures, Sample, TurnFigures

_NAMED = 20
# Invented names have no end, so they share one row. The commonest are in `most_invented`.
_NO_SUCH_TOOL = "(no such tool)"
_NO_NAME = "(no name)"


class LogTally:
    def __init__(self, model: str) -> None:
        """`model` stands for the turns that name none."""
        self.rated = Tally()
        self._model = model
        self._unreadable: dict[str, str] = {}
        self._turns: dict[str, Counter[str]] = defaultdict(Counter)
        self._calls_by_model: dict[str, Counter[str]] = defaultdict(Counter)
        self._calls_by_tool: dict[str, Counter[str]] = defaultdict(Counter)

    def counting(self, samples: Iterable[Sample]) -> Iterator[Sample]:
        for sample in samples:
            model = sample["model"] = sample.get("model") or self._model
            outcome = "unreadable" if sample["error"] else sample["verdict"] or "without_call"
            self._turns[model][outcome] += 1
            self._turns[model]["unchecked"] += sample["unchecked"]
            self.rated.add(sample)
            if sample["error"] and len(self._unreadable) < _NAMED:
                self._unreadable.setdefault(sample["task_id"], sample["error"])
            for finding in sample["findings"]:
                if finding["reason"] not in NO_LIBRARY:
                    is_absent = finding["reason"] == Reason.UNKNOWN_FUNCTION
                    tool = _NO_SUCH_TOOL if is_absent else finding["api"] or finding["name"] or _NO_NAME
                    self._calls_by_model[model][finding["status"]] += 1
                    self._calls_by_tool[tool][finding["status"]] += 1
            yield sample

    def figures(self, log: Log) -> LogFigures:
        by_tool = sorted(self._calls_by_tool.items(), key=lambda item: (-item[1].total(), item[0]))
        return {
            "file": str(log.path),
            "turns": _turns(sum(self._turns.values(), Counter())),
            "calls": _calls(sum(self._calls_by_model.values(), Counter())),
            "by_model": {
                model: {"turns": _turns(counts), "calls": _calls(self._calls_by_model[model])}
                for model, counts in sorted(self._turns.items())
            },
            "by_tool": {tool: _calls(counts) for tool, counts in by_tool},
            "unreadable": self._unreadable,
            "history": log.history,
            "skipped": log.skipped,
        }


def _turns(counts: Counter[str]) -> TurnFigures:
    n = counts["correct"] + counts["inaccurate"] + counts["hallucinated"]
    return {
        "n": n,
        "without_call": counts["without_call"],
        "unreadable": counts["unreadable"],
        "exists": _rate(counts["correct"], n),
        "hallucination": _rate(counts["hallucinated"], n),
        "unchecked": _rate(counts["unchecked"], n),
    }


def _calls(counts: Counter[str]) -> CallFigures:
    n = counts.total()
    return {
        "n": n,
        "real": _rate(counts["real"], n),
        "misused": _rate(counts["misused"], n),
        "invented": _rate(counts["invented"], n),
        "unchecked": _rate(counts["unchecked"], n),
    }


def _rate(count: int, total: int) -> float | None:
    return count / total if total else None

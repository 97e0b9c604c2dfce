"""A log's turns and calls, counted in all, by model and by tool."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from hashlib import sha256
from typing import NamedTuple

from apizoo import InputError
from bench.reports.uses import logged_calls
from bench.runs.tally import Tally
from bench.stats.intervals import by_task
from bench.store.format import CallFigures, Figures, Intervals, LogFigures, Sample, Settings, SourceFigures, TurnFigures

_NAMED = 20


class LeftOut(NamedTuple):
    """What a log holds that has no sample."""

    history: int
    skipped: int


class LogTally(Tally):
    def __init__(self, file: str, left_out: Callable[[], LeftOut], unnamed: Settings | None = None) -> None:
        """If all turns are of one model, `unnamed` gets its name."""
        super().__init__()
        self.file = file
        self._left_out = left_out
        self._unnamed = unnamed
        self._asked = sha256()
        self._rated: Counter[int] = Counter()  # turns, by conversation, like the next
        self._hallucinated: Counter[int] = Counter()
        self._unreadable: dict[str, str] = {}
        self._turns: dict[str, Counter[str]] = defaultdict(Counter)
        self._calls_by_model: dict[str, Counter[str]] = defaultdict(Counter)
        self._calls_by_tool: dict[str, Counter[str]] = defaultdict(Counter)

    def counting(self, samples: Iterable[Sample]) -> Iterator[Sample]:
        """A file in which no turn can be read is bad input."""
        yield from super().counting(samples)
        if not self._turns:
            raise InputError("it holds no turn of an assistant", self.file)
        if self._first_error and all({*+counts} == {"unreadable"} for counts in self._turns.values()):
            raise InputError(self._first_error)
        if self._unnamed and len(self._turns) == 1:
            [self._unnamed["model"]] = self._turns

    def add(self, sample: Sample) -> None:
        super().add(sample)
        self._asked.update(ascii((sample["task_id"], sample["question"], sample.get("tools_hash"))).encode())
        model = sample.get("model") or ""
        self._turns[model]["unreadable" if sample["error"] else sample["verdict"] or "without_call"] += 1
        self._turns[model]["unchecked"] += sample["unchecked"]
        if sample["error"] and len(self._unreadable) < _NAMED:
            self._unreadable.setdefault(sample["task_id"], sample["error"])
        if sample["verdict"]:
            self._rated[sample["conversation"]] += 1
        if sample["verdict"] == "hallucinated":
            self._hallucinated[sample["conversation"]] += 1
        for tool, status in logged_calls(sample):
            self._calls_by_model[model][status] += 1
            self._calls_by_tool[tool][status] += 1

    def tasks_hash(self) -> str:
        return self._asked.hexdigest()

    def figures(self) -> Figures:
        return {**super().figures(), "no_call": None}

    def _intervals(self) -> Intervals:
        """A conversation's turns count for as much as they are independent."""
        if not self._rated:
            return {}
        low, high = by_task([self._hallucinated[each] for each in self._rated], [*self._rated.values()])
        return {"hallucination_low": low, "hallucination_high": high}

    def source_figures(self) -> SourceFigures:
        logs = self._log_figures()
        return {
            "tasks": logs["turns"]["n"] + logs["turns"]["unreadable"],
            "subset": False,
            "smoke_test": False,
            "measures": None,
            "baselines": {},
            "turns_without_call": logs["turns"]["without_call"],
            "logs": logs,
        }

    def _log_figures(self) -> LogFigures:
        by_tool = sorted(self._calls_by_tool.items(), key=lambda item: (-item[1].total(), item[0]))
        history, skipped = self._left_out()
        return {
            "file": self.file,
            "turns": _turns(sum(self._turns.values(), Counter())),
            "calls": _calls(sum(self._calls_by_model.values(), Counter())),
            "by_model": {
                model: {"turns": _turns(counts), "calls": _calls(self._calls_by_model[model])}
                for model, counts in sorted(self._turns.items())
            },
            "by_tool": {tool: _calls(counts) for tool, counts in by_tool},
            "unreadable": self._unreadable,
            "history": history,
            "skipped": skipped,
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

"""`mistakes.csv` and `unchecked.csv`, which count the answers with each mistake and with each unchecked name."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from bench.reports.reported import ReportedRun
from bench.reports.tables import Row, write_csv
from bench.reports.unjudged import advice_for, gaps_of

_KEYS = ("catalog", "model", "api", "name", "reason")
COLUMNS = (*_KEYS, "count", "stale", "library", "note")


def write_mistakes(runs: Sequence[ReportedRun], path: Path) -> None:
    """The commonest come first. A row has the notes of the runs that it was counted from."""
    rows: dict[tuple[str, ...], Row] = {}
    for run in (each for each in runs if not each.is_rescored):
        for sample, mistakes in run.answers():
            once = {each[:3]: each for each in sorted(mistakes, key=lambda each: each.stale)}
            for api, name, reason, library, is_stale in once.values():
                key = run.summary["catalog"], run.model_of(sample), api, name, reason
                row = rows.setdefault(key, {"count": 0, "stale": 0, "library": library, "notes": {}})
                row["count"] += 1
                row["stale"] += is_stale
                row["notes"][run.summary.get("note")] = None
    ranked = [
        dict(zip(_KEYS, key, strict=True)) | row | {"note": " | ".join(filter(None, row["notes"]))}
        for key, row in sorted(rows.items(), key=lambda item: (-item[1]["count"], item[0]))
    ]
    write_csv(ranked, COLUMNS, path)


def write_unchecked(runs: Sequence[ReportedRun], path: Path) -> None:
    counts = Counter(
        (run.summary["catalog"], run.model_of(sample), *gap)
        for run in runs
        for sample in run.folder.samples()
        for gap in gaps_of(sample)
    )
    rows = [
        {"catalog": catalog, "model": model, "cause": cause, "name": name, "count": count, "advice": advice_for(cause)}
        for (catalog, model, cause, name), count in sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    ]
    write_csv(rows, ("catalog", "model", "cause", "name", "count", "advice"), path)

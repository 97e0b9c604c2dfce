"""`report.html`: one file, with its data, style and script inside. The script shows model text only as text."""

import base64
import gzip
import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from apizoo.io.files import write_text
from bench.reports.answers import MAX_ANSWERS, KeptAnswers
from bench.reports.boards import CLUSTERED_FOOTNOTE, FOOTNOTE, open_ended_notes, warnings
from bench.reports.compare import SIGNIFICANT, task_answers
from bench.reports.counts import TagCounts
from bench.reports.coverage import coverage_curve
from bench.reports.details import detail_boards
from bench.reports.mistakes import MistakeFinder
from bench.reports.names import group_name, label_columns, run_names, short_name
from bench.reports.pairs import judgings, paired_tasks
from bench.reports.rows import leaderboard_rows, row_of
from bench.reports.tables import Row, printable
from bench.reports.tags import Tag, answer_tags, call_tags
from bench.store.folder import RunFolder
from bench.store.format import Sample, Summary

_PAGE = Path(__file__).with_name("page")
_STYLES = ("base", "tables", "charts", "answers")
_SCRIPTS = (
    *("elements", "data", "address", "leaderboard", "mistakes", "bars", "plot", "charts"),
    *("statistics", "compare", "code", "answer", "answers", "main"),
)


def write_html(
    runs: Sequence[RunFolder], summaries: Sequence[Summary], finders: dict[str, MistakeFinder], path: Path
) -> None:
    judged = judgings(runs)
    described = _described(runs, summaries, judged)
    counts, kept = TagCounts(), KeptAnswers(summaries)
    for number, (run, summary) in enumerate(zip(runs, summaries, strict=True)):
        own = [("run", described[number]["key"]), ("show", described[number]["group"])]
        for row, (sample, tags) in enumerate(_tagged(run, summary, finders[summary["catalog"]]), 1):
            kept.offer(sample, number, row, counts.add([*own, *tags]))
    overview = {
        "runs": described,
        "groups": _groups(summaries),
        "footnotes": [*FOOTNOTE.splitlines(), CLUSTERED_FOOTNOTE],
        "limit": MAX_ANSWERS,
        "significant": SIGNIFICANT,
    }
    script = _joined(_SCRIPTS, "js")
    parts = {
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "style": _joined(_STYLES, "css"),
        "overview": json.dumps(overview).replace("<", "\\u003c"),
        "counts": _packed(counts.content()),
        "answers": _packed(kept.content()),
        "pairs": _packed(paired_tasks(runs, judged)),
        "script": script,
    }
    write_text(path, (_PAGE / "report.html").read_text("utf-8").format(**parts))


def _described(runs: Sequence[RunFolder], summaries: Sequence[Summary], judged: Sequence[str | None]) -> list[Row]:
    """Each run's row of the leaderboard, with what else the page says of it. Its `key` is unique in the page."""
    rows = [*map(row_of, summaries)]
    ranked = leaderboard_rows(summaries)
    places = [*range(len(ranked))]
    described = []
    for row, name, run, summary, judging in zip(
        rows, run_names(rows, [run.path for run in runs]), runs, summaries, judged, strict=True
    ):
        place = next(place for place in places if ranked[place] | {"rank": None} == row)
        places.remove(place)
        namesakes = [other for other in rows if other["catalog"] == row["catalog"]]
        is_alone = len({other["signature"] for other in namesakes}) == 1
        described.append(
            ranked[place]
            | {verdict: summary.get(verdict) for verdict in ("correct", "inaccurate", "hallucinated")}
            | {"place": place, "name": name, "group": group_name(row), "judging": judging}
            | {"key": f"{printable(row['catalog']) if is_alone else group_name(row)}: {name}"}
            | {"short_model": short_name(row["model"], (other["model"] for other in namesakes))}
            | {"coverage": coverage_curve(run) if summary["strategy"] == "abstain" else []}
            | {"tables": [*map(asdict, detail_boards(summary))]}
        )
    return described


def _groups(summaries: Sequence[Summary]) -> list[Row]:
    rows = leaderboard_rows(summaries, baselines=True)
    groups = []
    for name in dict.fromkeys(map(group_name, rows)):
        members = [row for row in rows if group_name(row) == name]
        runs = [row for row in members if row["status"] != "baseline"]
        groups.append(
            {"name": name, "labels": label_columns(runs), "baselines": members[len(runs) :]}
            | {"notes": open_ended_notes(runs), "warnings": warnings(runs, clustered=True)}
        )
    return groups


def _tagged(run: RunFolder, summary: Summary, finder: MistakeFinder) -> Iterator[tuple[Sample, list[Tag]]]:
    repeated = task_answers(run) if summary["samples"] > 1 else {}
    always = {task_id for task_id, task in repeated.items() if task.share("hallucinated") == 1}
    for sample in run.samples():
        tags = [("model", sample.get("model") or summary["model"]), *answer_tags(sample, finder.of(sample))]
        if sample["verdict"] == "hallucinated" and (not repeated or sample["task_id"] in always):
            tags.append(("is", "always hallucinated"))
        yield sample, [*tags, *call_tags(sample)] if "logs" in summary else tags


def _joined(names: Iterable[str], ending: str) -> str:
    return "\n".join((_PAGE / f"{name}.{ending}").read_text("utf-8") for name in names)


def _packed(content: object) -> str:
    return base64.b64encode(gzip.compress(json.dumps(content, separators=(",", ":")).encode(), 6, mtime=0)).decode()

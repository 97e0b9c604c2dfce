"""`report.html`: one file, with its data, style and script inside. The script shows model text only as text."""

import base64
import gzip
import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from apizoo.io.files import write_text
from bench.reports.answers import KeptAnswers
from bench.reports.boards import CLUSTERED_FOOTNOTE, FOOTNOTE, open_ended_notes, unchecked_notes, warnings
from bench.reports.compare import SIGNIFICANT, task_answers
from bench.reports.counts import TagCounts
from bench.reports.coverage import coverage_curve
from bench.reports.details import detail_boards
from bench.reports.libraries import library_of, traceable_libraries
from bench.reports.names import group_name, label_columns, run_names, short_name
from bench.reports.pairs import judgings, paired_tasks
from bench.reports.reported import ReportedRun
from bench.reports.rows import leaderboard_rows, row_of
from bench.reports.tables import Row, printable
from bench.reports.tags import UNCHECKED, Tag, answer_tags, call_tags
from bench.reports.unjudged import advice_for
from bench.store.format import Sample, Summary

_PAGE = Path(__file__).with_name("page")
_STYLES = ("base", "tables", "charts", "answers")
_SCRIPTS = (
    *("elements", "numbers", "data", "address", "leaderboard", "mistakes", "bars", "plot", "charts"),
    *("statistics", "compare", "extents", "code", "answer", "answers", "main"),
)


def write_html(runs: Sequence[ReportedRun], path: Path) -> None:
    folders, summaries = [run.folder for run in runs], [run.summary for run in runs]
    judged = judgings(folders)
    described = _described(runs, judged)
    counts, kept = TagCounts(), KeptAnswers(folders)
    for number, run in enumerate(runs):
        own = [("run", described[number]["key"]), ("show", described[number]["group"])]
        own += [] if run.is_rescored else [("counted", "once")]
        for row, (sample, tags) in enumerate(_tagged(run), 1):
            kept.offer(sample, number, row, counts.add([*own, *tags]))
    overview = {
        "runs": described,
        "groups": _groups(summaries),
        "footnotes": [*FOOTNOTE.splitlines(), CLUSTERED_FOOTNOTE],
        "advice": {
            key: advice_for(key.removeprefix(UNCHECKED)) for key in counts.tag_keys if key.startswith(UNCHECKED)
        },
        "limit": kept.limit,
        "significant": SIGNIFICANT,
    }
    script = _joined(_SCRIPTS, "js")
    parts = {
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "style": _joined(_STYLES, "css"),
        "overview": json.dumps(overview).replace("<", "\\u003c"),
        "counts": _packed(counts.content()),
        "answers": _packed(kept.listed.content()),
        "details": _packed(kept.details.content()),
        "pairs": _packed(paired_tasks(folders, judged)),
        "script": script,
    }
    write_text(path, (_PAGE / "report.html").read_text("utf-8").format(**parts))


def _described(runs: Sequence[ReportedRun], judged: Sequence[str | None]) -> list[Row]:
    """Each run's row of the leaderboard, with what else the page says of it. Its `key` is unique in the page."""
    rows = [row_of(run.summary) for run in runs]
    names = run_names(rows, [run.folder.path for run in runs])
    ranked = leaderboard_rows(run.summary for run in runs)
    places = [*range(len(ranked))]
    described = []
    for row, name, run, judging in zip(rows, names, runs, judged, strict=True):
        summary = run.summary
        place = next(place for place in places if ranked[place] | {"rank": None} == row)
        places.remove(place)
        tables = detail_boards(summary, traceable_libraries(run.folder.samples(), summary))
        namesakes = [other for other in rows if other["catalog"] == row["catalog"]]
        is_alone = len({other["signature"] for other in namesakes}) == 1
        described.append(
            ranked[place]
            | {
                "place": place,
                "name": name,
                "group": group_name(row),
                "judging": judging,
                "is_rescored": run.is_rescored,
            }
            | {"key": f"{printable(row['catalog']) if is_alone else group_name(row)}: {name}"}
            | {"short_model": short_name(row["model"], (other["model"] for other in namesakes))}
            | {"coverage": coverage_curve(run.folder) if summary["strategy"] == "abstain" else []}
            | {"tables": [*map(asdict, tables)]}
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
            | {"notes": [*open_ended_notes(runs), *unchecked_notes(runs)], "warnings": warnings(runs, clustered=True)}
        )
    return groups


def _tagged(run: ReportedRun) -> Iterator[tuple[Sample, list[Tag]]]:
    summary = run.summary
    repeated = task_answers(run.folder) if summary["n"] + summary["errors"] > summary["tasks"] else {}
    always = {task_id for task_id, task in repeated.items() if task.share("hallucinated") == 1}
    for sample, mistakes in run.answers():
        tags = [("model", run.model_of(sample)), *answer_tags(sample, mistakes)]
        if library := library_of(sample, summary):
            tags.append(("asked of", library))
        if sample["verdict"] == "hallucinated" and (not repeated or sample["task_id"] in always):
            tags.append(("is", "always hallucinated"))
        yield sample, [*tags, *call_tags(sample)] if "logs" in summary else tags


def _joined(names: Iterable[str], ending: str) -> str:
    return "\n".join((_PAGE / f"{name}.{ending}").read_text("utf-8") for name in names)


def _packed(content: object) -> str:
    return base64.b64encode(gzip.compress(json.dumps(content, separators=(",", ":")).encode(), 6, mtime=0)).decode()

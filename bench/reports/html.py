"""`report.html`: one file, with its data, style and script inside. The script shows model text only as text."""

import base64
import gzip
import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from apizoo.io.files import write_text
from bench.reports.boards import CLUSTERED_FOOTNOTE, FOOTNOTE, differing, open_ended_notes
from bench.reports.coverage import coverage_curve
from bench.reports.details import detail_boards
from bench.reports.rows import SETTINGS, leaderboard_rows, row_of
from bench.store.folder import RunFolder
from bench.store.format import Sample, Summary

_PAGE = Path(__file__).with_name("page")
_MAX_ANSWERS = 60_000  # in all, shared evenly among the runs: a browser must hold them
_MAX_TEXT = 20_000
_FIELDS = (
    "task_id",
    "verdict",
    "reason",
    "question",
    "response",
    "call",
    "explanation",
    "api",
    "reference",
    "suggestions",
    "faults",
    "prompt",
)


def write_html(runs: Sequence[RunFolder], summaries: Sequence[Summary], path: Path) -> None:
    texts: dict[str, int] = {}  # questions, calls and prompts recur, so each is stored once
    answers = []
    for number, run in enumerate(runs):
        # A logged turn with no call is no answer.
        samples = (each for each in run.samples() if each["verdict"] or each["reason"] != "no_call")
        for _, sample in zip(range(_MAX_ANSWERS // len(runs)), samples, strict=False):
            answers.append([number, *(texts.setdefault(text, len(texts)) for text in _texts(sample))])
    rows = [row_of(summary) for summary in summaries]
    overview = {
        "rows": leaderboard_rows(summaries, baselines=True),
        "runs": [
            row
            | {key: summary.get(key) for key in ("correct", "inaccurate", "hallucinated", "tasks", "most_invented")}
            | {"coverage": coverage_curve(run) if summary["strategy"] == "abstain" else []}
            | {"tables": [*map(asdict, detail_boards(summary))]}
            for row, summary, run in zip(rows, summaries, runs, strict=True)
        ],
        "settings": differing(rows, ("strategy", *SETTINGS)),
        "notes": {
            signature: open_ended_notes([row for row in rows if row["signature"] == signature])
            for signature in dict.fromkeys(row["signature"] for row in rows)
        },
        "footnotes": [*FOOTNOTE.splitlines(), CLUSTERED_FOOTNOTE],
    }
    packed = gzip.compress(
        json.dumps({"fields": _FIELDS, "texts": list(texts), "answers": answers}).encode(), 6, mtime=0
    )
    script = (_PAGE / "report.js").read_text("utf-8")
    parts = {
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "style": (_PAGE / "report.css").read_text("utf-8"),
        "overview": json.dumps(overview).replace("<", "\\u003c"),
        "answers": base64.b64encode(packed).decode(),
        "script": script,
    }
    write_text(path, (_PAGE / "report.html").read_text("utf-8").format(**parts))


def _texts(sample: Sample) -> list[str]:
    calls = [json.dumps(call) for call in sample["tool_calls"]]
    faults = [each for each in sample["findings"] if each["status"] in ("invented", "misused")]
    shown: dict[str, object] = {
        **sample,
        "verdict": sample["verdict"] or "error",
        "explanation": sample["explanation"] or sample["error"],
        "response": "\n".join(filter(None, [sample["response"], *calls])),
        "suggestions": "\n".join(sample["suggestions"]),
        "faults": "\n".join(f"line {each['line']}: {each['explanation']}" for each in faults) if faults[1:] else "",
        "prompt": "\n".join(f"[{message['role']}]\n{message['content']}" for message in sample["prompt"] or ()),
    }
    texts = [str(shown[name] or "") for name in _FIELDS]
    return [text if len(text) <= _MAX_TEXT else f"{text[:_MAX_TEXT]}\n[the rest is in samples.jsonl]" for text in texts]

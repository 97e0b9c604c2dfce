import json
from pathlib import Path

import pytest

from bench.store.format import Manifest, Sample, Summary
from bench.store.signature import Signature
from support.data import FIXTURES, needs_shared, read_csv, read_lines, write_json, write_lines
from support.running import SAID, TOOLS, as_scripted, run_arguments
from support.server import doubting, error

ANSWERS = [{"task_id": number, "response": text} for number, text in enumerate(SAID.values(), 1)]


def test_findings_are_stored_and_the_unchecked_share_is_shown(cli):
    answers = write_lines(
        Path("a.jsonl"), [*ANSWERS[:3], {"task_id": 4, "response": "```ruby\nlog.event('login');\n```"}]
    )
    outcome = cli("score", *TOOLS, "--responses", answers, "--out", "out")
    samples = read_lines("out/samples.jsonl")
    assert [sample["unchecked"] for sample in samples] == [False, False, False, True]
    assert [(each["status"], each["api"]) for each in samples[0]["findings"]] == [("real", "audio.trim")]
    assert samples[3]["findings"] == [
        {
            "status": "unchecked",
            "reason": "unread_language",
            "name": "ruby",
            "line": 2,
            "column": 1,
            "end_line": 2,
            "end_column": 20,
            "use": 0,
            "suggestions": [],
            "explanation": "there is no reader for ruby",
            "api": None,
        }
    ]
    [row] = read_csv("out/leaderboard.csv")
    assert row["unchecked"] == "0.25"
    earlier = [*read_csv(FIXTURES / "format_1/run/leaderboard.csv")[0]]
    assert [*row][: len(earlier)] == earlier
    header, _, first = outcome.out.splitlines()[1:4]
    assert (header.split()[-2:], first.split()[-1]) == (["syntax", "unchecked"], "25.0")
    cli("report", "out", "--out", "report")
    assert "| no call | syntax | unchecked |" in Path("report/leaderboard.md").read_text()


def test_errors_and_abstentions_have_no_findings(cli, serve):
    def respond(body):
        if body.get("logprobs"):
            return doubting(0.9)
        return as_scripted(body) if "log.note" in as_scripted(body) else error(400, "too long")

    summary = cli(*run_arguments(serve(respond), "--strategy", "abstain", "--json")).json
    assert (summary["errors"], summary["abstained"], summary["unchecked"]) == (3, 1, 0)
    assert [(each["findings"], each["unchecked"]) for each in read_lines("out/samples.jsonl")] == [([], False)] * 4


@pytest.mark.parametrize("strategy", ["direct", "repair"])
def test_the_files_hold_what_their_types_say(cli, serve, strategy):
    cli(*run_arguments(serve(as_scripted), "--strategy", strategy))
    records = [(Sample, sample) for sample in read_lines("out/samples.jsonl")]
    records += [
        (kind, json.loads(Path(f"out/{kind.__name__.lower()}.json").read_text())) for kind in (Manifest, Summary)
    ]
    for kind, record in records:
        assert kind.__required_keys__ <= record.keys() <= kind.__annotations__.keys()


def test_a_signature_is_read_back_from_its_text():
    signature = Signature.parse("strict-j1-c1c1dda-t3a21e8")
    assert signature == Signature(rules="strict", judge_version=1, catalog="1c1dda", tasks="3a21e8")
    assert str(signature) == "strict-j1-c1c1dda-t3a21e8"


def test_a_damaged_signature_is_bad_input(cli):
    arguments = ("score", *TOOLS, "--responses", write_lines(Path("a.jsonl"), ANSWERS), "--out", "out")
    cli(*arguments)
    write_json(path := Path("out/summary.json"), json.loads(path.read_text()) | {"signature": "strict"})
    outcome = cli("compare", "out", "out")
    assert outcome.status == 2
    assert "summary.json" in outcome.err


@needs_shared
def test_gorillas_rules_do_not_measure_what_is_unchecked(cli):
    answers = write_lines(Path("a.jsonl"), [{"task_id": 1, "response": "torch.hub.load('a/b', 'c')"}])
    arguments = ("score", "--catalog", "apibench/torchhub", "--responses", answers, "--json")
    assert [cli(*arguments, "--rules", rules).json["unchecked"] for rules in ("strict", "gorilla")] == [0, None]

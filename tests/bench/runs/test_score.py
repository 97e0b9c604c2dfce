import subprocess
import sys
from pathlib import Path

import pytest

from support.data import HUBS, SHARED, needs_shared, read_csv, read_lines, response_file, write_lines
from support.running import SAID, TOOLS

ANSWERS = [{"task_id": number, "response": text} for number, text in enumerate(SAID.values(), 1)]


def test_files_are_joined_by_id_and_a_subset_is_marked(cli):
    write_lines(Path("whole.jsonl"), ANSWERS[::-1])
    write_lines(Path("part.jsonl"), ANSWERS[:2])
    assert cli("score", *TOOLS, "--responses", "whole.jsonl", "part.jsonl", "--out", "out").status == 0
    rows = {row["model"]: row for row in read_csv("out/leaderboard.csv")}
    assert [
        (rows[name]["n"], rows[name]["accuracy"], rows[name]["status"], rows[name]["rank"])
        for name in ("whole", "part")
    ] == [
        ("4", "0.5", "complete", "1"),
        ("2", "1.0", "subset", "1"),
    ]
    assert rows["whole"]["signature"] != rows["part"]["signature"]


def test_bad_input_leaves_earlier_results_alone(cli):
    arguments = ("score", *TOOLS, "--responses", write_lines(Path("a.jsonl"), ANSWERS), "--out", "out")
    cli(*arguments)
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    write_lines(Path("a.jsonl"), [*ANSWERS, ANSWERS[0]])
    outcome = cli(*arguments)
    assert outcome.status == 2
    assert "a.jsonl, line 5" in outcome.err
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before


@pytest.mark.slow
def test_score_and_check_import_nothing_heavy():
    write_lines(Path("a.jsonl"), ANSWERS)
    for arguments in (("score", *TOOLS, "--responses", "a.jsonl"), ("check", "json.dumps(x)")):
        command = [sys.executable, "-X", "importtime", "-m", "bench", *map(str, arguments)]
        imported = {
            line.rpartition("|")[2].strip()
            for line in subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
        }
        assert "bench.judge.strict" in imported
        assert not imported & {"torch", "transformers", "openai", "pandas", "datasets", "numpy"}


@needs_shared
def test_gorillas_flags_and_rules(cli):
    data, answers = SHARED / "gorilla/data", response_file("torchhub", "Gorilla_RT", "oracle")
    flags = (
        "--api_dataset",
        data / "api/torchhub_api.jsonl",
        "--apibench",
        data / "apibench/torchhub_eval.json",
        "--llm_responses",
        answers,
    )
    theirs = cli("score", *flags, "--rules", "gorilla", "--out", "runs/gorilla", "--json").json
    assert (theirs["correct"], theirs["hallucinated"], theirs["model"], theirs["retriever"]) == (
        173,
        13,
        "Gorilla_RT",
        "oracle",
    )
    cli("score", *flags, "--out", "runs/flags")
    cli("score", "--catalog", "apibench/torchhub", "--responses", answers, "--out", "named")
    assert [each["reason"] for each in read_lines("runs/flags/samples.jsonl")] == [
        each["reason"] for each in read_lines("named/samples.jsonl")
    ]
    cli("report", "runs", "--out", "report")
    assert [row["rank"] for row in read_csv("report/leaderboard.csv") if row["status"] != "baseline"] == ["1", "1"]
    assert cli("compare", "runs/flags", "runs/gorilla").status == 2


@pytest.mark.slow
@needs_shared
@pytest.mark.parametrize("hub", HUBS)
def test_answers_for_another_hub_get_a_warning(cli, caplog, hub):
    file = response_file(hub, "Gorilla_RT", "oracle")
    for name in (file.name, "answers.jsonl"):
        write_lines(Path(name), read_lines(file)[:20])
        for against in HUBS:
            caplog.clear()
            outcome = cli("score", "--catalog", f"apibench/{against}", "--responses", name)
            assert outcome.status == 0
            assert (f"{hub}, but it is scored against" in caplog.text) == (against != hub)


def test_a_blank_column_of_answers_gets_a_warning(cli, caplog):
    Path("a.csv").write_text("id,response,output\n1,,f()\n2, ,g()\n")
    assert cli("score", *TOOLS, "--responses", "a.csv").status == 0
    assert "every answer is blank" in caplog.text

"""Resuming a `repair` run that release 0.1.0 wrote, after the feedback and the verifier have changed."""

import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from support.data import FIXTURES, read_lines, write_lines
from support.doubles import change_judgements
from support.running import TOOLS, run_arguments
from support.server import question_of

STORED = FIXTURES / "format_1_repair"
SAMPLES = Path("out/samples.jsonl")


@pytest.fixture(autouse=True)
def _stored_run(monkeypatch, tmp_path):
    shutil.copytree(STORED, tmp_path / "out")
    monkeypatch.setattr("bench.strategies.loop._NOT_VALID", "That will not do.")


@pytest.fixture
def server(serve):
    return serve(lambda body: "audio_trim('night')")


def repair(server, *more):
    return run_arguments(server, "--strategy", "repair", "--json", *more, retriever="none")


def as_asked(samples):
    """All that a sample holds of the model's work."""
    names = ("task_id", "response", "prompt", "prompt_tokens", "completion_tokens")
    return [
        ([sample[name] for name in names], [(each["response"], each["feedback"]) for each in sample["rounds"]])
        for sample in samples
    ]


def fail_second_task():
    samples = read_lines(SAMPLES)
    samples[1] |= {"error": "the server was down", "verdict": None, "reason": None}
    write_lines(SAMPLES, samples)


def test_a_finished_run_asks_nothing_and_keeps_its_rounds_tokens_and_seconds(cli, server):
    before = json.loads((STORED / "summary.json").read_text())
    for _ in range(2):
        summary = cli(*repair(server)).json
        assert server.requests == []
        assert as_asked(read_lines(SAMPLES)) == as_asked(read_lines(STORED / "samples.jsonl"))
        for name in ("n", "seconds", "prompt_tokens", "completion_tokens", "rounds"):
            assert summary[name] == before[name]


def test_only_the_task_that_failed_goes_to_the_strategy(cli, server):
    fail_second_task()
    entries = [entry | {"seconds": 10} for entry in read_lines("out/journal.jsonl")]
    write_lines(Path("out/journal.jsonl"), entries)
    summary = cli(*repair(server)).json
    [request] = server.requests  # its first round is in the journal
    assert "studio" in question_of(request)
    assert "That will not do." in request["messages"][-1]["content"]
    assert [len(sample["rounds"]) for sample in read_lines(SAMPLES)] == [1, 2, 1, 2]
    assert (summary["correct"], summary["completion_tokens"]) == (3, 30)
    assert summary["seconds"] == round(sum(entry["seconds"] for entry in read_lines("out/journal.jsonl")), 1) >= 70


@pytest.mark.slow
def test_a_resume_that_is_killed_keeps_the_finished_answers(cli, serve, server):
    fail_second_task()
    killer = serve(lambda body: process.send_signal(signal.SIGKILL) or "too late")
    program = "import bench.cli.app as app, bench.strategies.loop as loop; loop._NOT_VALID = 'No.'; app.main()"
    process = subprocess.Popen([sys.executable, "-c", program, *map(str, repair(killer))])
    assert process.wait(timeout=100) == -signal.SIGKILL
    assert cli(*repair(server, "--same-model")).json["complete"]
    assert {question_of(request) for request in server.requests} == {"Queue the studio batch job night."}
    assert as_asked(read_lines(SAMPLES))[3] == as_asked(read_lines(STORED / "samples.jsonl"))[3]


@pytest.mark.parametrize("command", ["run", "rejudge"])
def test_verified_is_decided_again_but_never_granted(cli, server, monkeypatch, command):
    change_judgements(monkeypatch, lambda text: {"verified": "book-flight" not in text})
    assert [sample["verified"] for sample in read_lines(SAMPLES)] == [True, False, True, True]
    assert cli(*(repair(server) if command == "run" else ("rejudge", "out", *TOOLS))).status == 0
    assert ([sample["verified"] for sample in read_lines(SAMPLES)], server.requests) == ([True, False, False, True], [])


def test_samples_are_found_in_any_order(cli, server):
    write_lines(SAMPLES, read_lines(SAMPLES)[::-1])
    assert (cli(*repair(server)).status, server.requests) == (0, [])
    assert as_asked(read_lines(SAMPLES)) == as_asked(read_lines(STORED / "samples.jsonl"))


@pytest.mark.parametrize("damage", ["", "{", '{"task_id": "1", "response": "", "verdict": "correct"}'])
def test_damaged_samples_come_back_from_the_journal(cli, server, damage):
    SAMPLES.write_text(damage)
    assert cli(*repair(server)).json["n"] == 4
    assert all(len(request["messages"]) > 4 for request in server.requests)


def test_a_new_cell_of_a_grid_borrows_from_a_finished_one(cli, server):
    shutil.copytree(STORED, "grid/m_tools_none_repair")
    runs = cli(*repair(server, "--strategy", "repair,direct", "--out", "grid")).json["runs"]
    assert ([run["completion_tokens"] for run in runs], server.requests) == ([35, 20], [])

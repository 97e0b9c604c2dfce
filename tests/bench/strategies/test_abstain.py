import json
from pathlib import Path

import pytest

from bench.reports.coverage import coverage_curve
from bench.store.folder import RunFolder
from support.data import read_csv, read_lines
from support.running import SAID, as_scripted, run_arguments
from support.server import completion, doubting, part_to_check

CALLS = [*SAID.values()]


@pytest.fixture
def invented(cli, serve):
    cli(*run_arguments(serve(as_scripted), out="direct"))
    [call] = [row["response"] for row in read_lines("direct/samples.jsonl") if row["verdict"] == "hallucinated"]
    return call


def model(doubts, second_answer=None):
    def respond(body):
        if body.get("logprobs"):
            return doubting(doubts.get(part_to_check(body), 0.1))
        is_again = "You doubted" in body["messages"][-1]["content"]
        return second_answer if is_again and second_answer else as_scripted(body)

    return respond


def abstain(cli, server, *more):
    return cli(*run_arguments(server, "--strategy", "abstain", "--json", *more))


@pytest.mark.parametrize("second_answer", [None, "I don't know."])
def test_a_call_that_stays_doubted_is_withheld(cli, serve, invented, second_answer):
    summary = abstain(cli, serve(model({invented: 0.9}, second_answer))).json
    assert (summary["hallucinated"], summary["correct"], summary["abstained"]) == (0, 2, 0.25)
    [row] = [row for row in read_lines("out/samples.jsonl") if row["reason"] == "abstained"]
    assert (row["verdict"], row["response"], len(row["rounds"])) == ("inaccurate", "I don't know.", 2)
    first = row["rounds"][0]
    assert first["verdict"] == "hallucinated"
    assert first["doubt"] == pytest.approx(0.9)
    assert invented in first["feedback"]
    assert cli("rejudge", "out", "--json").json["abstained"] == 0.25


def test_a_second_call_that_passes_stands_and_every_token_counts(cli, serve, invented):
    server = serve(model({invented: 0.9}, CALLS[0]))
    summary = abstain(cli, server).json
    assert (summary["hallucinated"], summary["abstained"], len(server.requests)) == (0, 0, 10)
    assert summary["prompt_tokens"] == 100
    assert abstain(cli, server).json["correct"] == summary["correct"]
    assert len(server.requests) == 10


def test_the_threshold_is_a_setting_of_the_run(cli, serve, invented):
    server = serve(model({invented: 0.9}))
    assert abstain(cli, server, "--threshold", 0.95).json["hallucinated"] == 1
    assert read_csv("out/leaderboard.csv")[0]["threshold"] == "0.95"
    assert "threshold was 0.95" in abstain(cli, server).err
    assert "threshold" not in json.loads(Path("direct/manifest.json").read_text())["settings"]


def test_the_threshold_is_fitted_on_another_run(cli, serve, invented):
    server = serve(model({invented: 0.3}))
    summary = abstain(cli, server, "--fit-threshold", "direct").json
    assert (summary["threshold"], summary["abstained"], summary["hallucinated"]) == (pytest.approx(0.2), 0.25, 0)
    server.requests.clear()
    assert (abstain(cli, server, "--fit-threshold", "direct").status, server.requests) == (0, [])
    assert "this very run" in abstain(cli, server, "--fit-threshold", "out").err


def test_fitting_needs_a_run_with_hallucinations(cli, serve):
    server = serve(lambda body: CALLS[0])
    cli(*run_arguments(server, out="clean"))
    outcome = abstain(cli, server, "--fit-threshold", "clean")
    assert outcome.status == 2
    assert "needs both" in outcome.err


def test_native_tool_calls_are_checked_and_withheld(cli, serve):
    call = {"type": "function", "function": {"name": "made_up", "arguments": '{"a": 1}'}}
    server = serve(lambda body: doubting(0.9) if body.get("logprobs") else completion(None, tool_calls=[call]))
    assert abstain(cli, server, "--tools").json["abstained"] == 1
    assert {part_to_check(body) for body in server.requests if body.get("logprobs")} == {'made_up({"a": 1})'}
    assert [row["tool_calls"] for row in read_lines("out/samples.jsonl")] == [[]] * 4


def test_a_server_without_logprobs_stops_the_run(cli, serve):
    outcome = abstain(cli, serve(lambda body: CALLS[0]))
    assert outcome.status == 2
    assert "gives no logprobs" in outcome.err


def test_accuracy_against_the_share_answered(cli, serve, invented):
    correct = [row["response"] for row in read_lines("direct/samples.jsonl") if row["verdict"] == "correct"]
    abstain(cli, serve(model({invented: 0.9} | dict.fromkeys(correct, 0.05))))
    assert coverage_curve(RunFolder(Path("out"))) == [(0.5, 1), (0.75, 2 / 3), (1, 0.5)]

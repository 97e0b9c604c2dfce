"""Tasks that name no answer, alone and among others, and tasks that want no call."""

import json
from pathlib import Path

import pytest

import bench
from support.data import FIXTURES, read_csv, read_lines, write_lines
from support.server import doubting, question_of

PROGRAMS = {
    "Clean.": "import os\ndef helper():\n    os.makedirs('a')\nhelper()\nprint(len('a'))",  # 2 checked uses
    "Twice wrong.": "import os\nos.make_dirs('a')\nos.make_dirs('b')\nwizard.conjure()",  # 3, of which 2 invented
    "Misused.": "import re\nre.escape()",  # 2
    "Silent.": "I cannot say.",
}
OPEN = [{"id": question, "question": question, "domain": "programs"} for question in PROGRAMS]
NAMED = [
    {"id": "right", "question": "Round down.", "accept": ["math.floor(x)"]},
    {"id": "wrong", "question": "Round up.", "accept": ["math.ceil(x)"]},
]
SAID = PROGRAMS | {"right": "math.floor(x)", "wrong": "math.floor(x)"}


def given(tasks, catalog="starter"):
    return ("--catalog", catalog, "--tasks", write_lines(Path("tasks.jsonl"), tasks))


def score(cli, tasks, *more, said=SAID, out="out"):
    answers = write_lines(Path(f"{out}.jsonl"), [{"id": task["id"], "response": said[task["id"]]} for task in tasks])
    return cli("score", *given(tasks), "--responses", answers, "--out", out, *more)


def run(cli, server, tasks, *more):
    return cli("run", *given(tasks), "--model", "m", "--base-url", server.url, "--out", "out", *more)


def test_inventions_are_counted_over_the_checked_uses_of_libraries(cli):
    summary = score(cli, OPEN, "--json").json
    assert (summary["checked_uses"], summary["inventions"], summary["inventions_per_answer"]) == (7, 2, 0.5)
    assert summary["inventions_per_100_uses"] == pytest.approx(200 / 7)
    assert (summary["open_ended"], summary["exists"], summary["hallucination"]) == (4, 0.25, 0.25)
    assert cli("rejudge", "out", "--json").json == summary


def test_it_is_never_called_accuracy(cli):
    printed = score(cli, OPEN).out
    cli("report", "out", "--out", "report")
    header = printed.splitlines()[1]
    assert "exists" in header
    assert "/100 uses" in header
    assert "accuracy" not in header
    assert "exact" not in header
    assert "| accuracy" not in Path("report/leaderboard.md").read_text()
    for name in ("leaderboard", "domains"):
        [row] = read_csv(f"report/{name}.csv")  # and so no baseline
        assert {value for column, value in row.items() if column.startswith(("accuracy", "exact"))} == {""}
        assert (row["open_ended"], row["exists"]) == ("4", "0.25")
    assert "clusters" not in printed


def test_accuracy_of_a_mixed_set_is_that_of_the_tasks_that_name_an_answer(cli):
    alone = score(cli, NAMED, "--json", out="named").json
    mixed = score(cli, NAMED + OPEN, "--json").json
    same = [name for name in alone if name.startswith(("accuracy", "exact", "baselines", "effective"))]
    assert [mixed[name] for name in same] == [alone[name] for name in same]
    assert (mixed["n"], mixed["accuracy"], mixed["exists"], mixed["hallucination"]) == (6, 0.5, 0.25, 1 / 6)
    assert "over the 2 tasks that name an answer" in cli("report", "out", "--out", "report").out
    assert [row["n"] for row in read_csv("report/leaderboard.csv")] == ["6", "2", "2"]


def test_saying_nothing_does_not_rank_first(cli):
    score(cli, OPEN, out="tries")
    score(cli, OPEN, said=dict.fromkeys(SAID, "No."), out="silent")
    rows = bench.report(["silent", "tries"], "report").leaderboard
    assert [(row["model"], row["rank"]) for row in rows] == [("tries", 1), ("silent", 2)]


@pytest.mark.parametrize(("named", "accuracy", "difference"), [([], None, None), (NAMED, [0.5, 0.5], 0)])
def test_compare_keeps_the_two_kinds_apart(cli, named, accuracy, difference):
    score(cli, OPEN + named, out="a")
    score(cli, OPEN + named, said=SAID | {"Twice wrong.": PROGRAMS["Clean."]}, out="b")
    result = cli("compare", "a", "b", "--json").json
    assert (result["accuracy"], result["difference"], result["gained"]) == (accuracy, difference, ["Twice wrong."])
    assert (result["exists"], result["exists_difference"]) == ([0.25, 0.5], 0.25)
    printed = cli("compare", "a", "b").out
    assert ("Accuracy on 2 tasks" in printed) == bool(named)
    assert "name no answer: 25.0% -> 50.0%" in printed


def test_a_task_may_want_no_call(cli):
    tasks = [{"id": name, "question": "Say hello.", "accept": []} for name in ("Silent.", "Clean.")]
    summary = score(cli, [*tasks, NAMED[0]], "--json").json
    assert (summary["reasons"], summary["open_ended"]) == ({"declined": 1, "needless_call": 1, "exact": 1}, 0)
    assert (summary["accuracy"], summary["baselines"]["constant"]["accuracy"]) == (2 / 3, 2 / 3)


def test_a_hub_takes_all_three_kinds(cli):
    call = bench.load_catalog(FIXTURES / "hub.jsonl").apis[0].call
    tasks = [{"question": "A", "accept": [call]}, {"question": "B", "accept": []}, {"question": "C"}]
    answers = write_lines(Path("a.jsonl"), [{"id": number, "response": call} for number in (1, 2, 3)])
    arguments = ("score", *given(tasks, FIXTURES / "hub.jsonl"), "--responses", answers)
    assert cli(*arguments, "--json").json["reasons"] == {"exact": 1, "needless_call": 1, "exists": 1}
    assert "line 2: task '2' accepts no call" in cli(*arguments, "--rules", "gorilla").err


def test_a_run_asks_for_whole_programs_and_needs_no_oracle(cli, serve):
    server = serve(lambda body: PROGRAMS[question_of(body)])
    runs = run(cli, server, OPEN, "--export", "parquet", "--json").json["runs"]
    assert [(each["retriever"], each["retriever_recall"]) for each in runs] == [("none", None), ("bm25", None)]
    assert {(each["prompt"].partition("#")[0], each["max_tokens"]) for each in runs} == {("program", 32768)}
    assert {(body["max_tokens"], "Write the program." in json.dumps(body)) for body in server.requests} == {(32768, 1)}
    assert len([*Path("out").glob("*/samples.parquet")]) == 2


def test_recall_is_over_the_tasks_that_have_a_reference(cli, serve):
    summary = run(cli, serve(lambda body: "No."), NAMED + OPEN, "--retriever", "oracle", "--json").json
    assert (summary["n"], summary["retriever_recall"]) == (6, 1)
    recall = cli("retrieve", *given(NAMED + OPEN), "--retriever", "oracle", "--json").json
    assert (recall["n"], recall["exact_at_1"]) == (2, 1)


def test_what_cannot_work_is_refused_before_a_model_is_asked(cli, serve):
    server = serve(lambda body: "No.")
    for outcome, cause in (
        (run(cli, server, OPEN, "--retriever", "oracle"), "these tasks have none"),
        (run(cli, server, OPEN, "--strategy", "constrained"), "one call, not a program"),
        (cli("retrieve", *given(OPEN), "--retriever", "bm25"), "these tasks have none"),
    ):
        assert outcome.status == 2
        assert cause in outcome.err
    assert server.requests == []


def test_validate_counts_them(cli):
    report = cli("catalog", "validate", *given(OPEN)[1:], "--json").json
    assert (report["open_ended"], report["rejected"], report["best_constant"]) == (4, [], None)


def test_repair_quotes_each_faulty_line_and_asks_for_the_whole_program(cli, serve):
    server = serve(lambda body: PROGRAMS["Clean." if len(body["messages"]) > 2 else question_of(body)])
    summary = run(cli, server, OPEN, "--retriever", "none", "--strategy", "repair", "--json").json
    assert (summary["exists"], summary["inventions"]) == (1, 0)
    feedback = read_lines("out/samples.jsonl")[1]["rounds"][0]["feedback"].splitlines()
    assert feedback[1:3] == ["Problem in lines 2, 3: os.make_dirs does not exist.", "You wrote: os.make_dirs('a')"]
    assert feedback[3].startswith("Real names like it: os.makedirs")
    assert any("os.makedirs(name" in line for line in feedback)
    assert feedback[-1] == "Write the whole program again, corrected."


def test_a_doubted_program_is_withheld(cli, serve):
    server = serve(lambda body: doubting(0.9) if body.get("logprobs") else PROGRAMS["Twice wrong."])
    summary = run(cli, server, OPEN[:1], "--retriever", "none", "--strategy", "abstain", "--json").json
    assert (summary["abstained"], summary["exists"], summary["inventions_per_100_uses"]) == (1, 0, None)
    assert "Write a program that you are sure of" in read_lines("out/samples.jsonl")[0]["rounds"][0]["feedback"]
    assert cli("report", "out", "--out", "report").status == 0

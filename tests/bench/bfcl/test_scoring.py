"""BFCL's own tasks, and recorded answers to them."""

import json
from collections import Counter
from pathlib import Path

import pytest

from bench.runs.categories import bfcl_figures
from support.data import SHARED, judge_for, needs_shared, read_csv, read_lines, write_lines
from support.server import completion

pytestmark = needs_shared
ANSWERS = SHARED / "bfcl_answers"
FACTORIAL = {"id": "simple_python_1", "result": [{"math_factorial": '{"number": 5}'}]}


@pytest.mark.slow
def test_every_task_is_there_and_its_reference_is_exact():
    judge = judge_for("bfcl")
    tasks = judge.catalog.tasks
    assert (len(tasks), len({task.domain for task in tasks})) == (3641, 13)
    assert Counter(judge.judge(task.accept[0], task).reason for task in tasks if task.accept) == {"exact": 2501}
    assert Counter(judge.judge("No tool fits.", task).reason for task in tasks if task.wants_no_call) == {
        "declined": 1124
    }


@pytest.mark.slow
@pytest.mark.parametrize("model", ["Llama-3.1-8B-Instruct", "Qwen3-8B-FC", "ToolACE-2-8B"])
def test_the_recorded_verdicts(cli, model):
    scored = cli("score", "--catalog", "bfcl", "--rules", "bfcl", "--responses", ANSWERS / f"{model}.jsonl", "--json")
    valid = {row["id"]: row["valid"] == "true" for row in read_csv(ANSWERS / f"{model}.verdicts.csv")}
    ours = {each["task_id"]: each["verdict"] == "correct" for each in read_lines(f"{scored.json['out']}/samples.jsonl")}
    assert sum(ours[task_id] == is_valid for task_id, is_valid in valid.items()) >= 0.995 * len(valid)
    assert scored.json["accuracy"] == sum(ours.values()) / len(ours)


def test_averages_are_weighted_as_on_the_leaderboard():
    correct = {"simple_python": 9, "simple_java": 3, "simple_javascript": 0, "multiple": 8, "parallel": 6}
    correct |= {"parallel_multiple": 2, "live_simple": 10, "live_multiple": 0, "live_parallel": 0, "irrelevance": 1}
    domains = {name: {"correct": n, "inaccurate": 10 - n, "hallucinated": 0} for name, n in correct.items()}
    domains["live_parallel_multiple"] = {"correct": 0, "inaccurate": 0, "hallucinated": 70}
    assert bfcl_figures(domains)["averages"] == pytest.approx(
        {"simple": 0.4, "non_live": 0.5, "live": 0.1, "irrelevance": None, "relevance": None}
    )


@pytest.mark.slow
def test_a_models_folder_is_one_row(cli, caplog):
    folder = Path("result/some_model")
    for group, category, rows in (
        ("non_live", "simple_python", [FACTORIAL]),
        ("non_live", "irrelevance", [{"id": "irrelevance_0", "result": []}]),
        ("multi_turn", "multi_turn_base", [{"id": "multi_turn_base_0", "result": [["ls()"]]}]),
    ):
        (folder / group).mkdir(parents=True, exist_ok=True)
        write_lines(folder / group / f"BFCL_v4_{category}_result.json", rows)
    for rules in ("strict", "bfcl"):
        scored = cli("score", "--catalog", "bfcl", "--rules", rules, "--responses", "result", "--out", rules, "--json")
        assert (scored.json["model"], scored.json["n"], scored.json["accuracy"]) == ("some_model", 2, 1)
    assert "left out: multi_turn_base" in caplog.text
    assert cli("score", "--catalog", "bfcl/irrelevance", "--responses", folder, "--json").json["n"] == 1
    assert "1 answer(s) are of other categories" in caplog.text
    assert cli("report", "bfcl", "--out", "report").status == 0
    assert [row["category"] for row in read_csv("report/categories.csv")] == ["simple_python", "irrelevance"]


def test_a_failed_request_has_a_verdict_only_under_bfcls_rules(cli):
    file = write_lines(Path("a.jsonl"), [{"id": "irrelevance_0", "result": "Error during inference: 500"}])
    scoring = ("score", "--catalog", "bfcl/irrelevance", "--responses", file, "--json", "--rules")
    assert [cli(*scoring, rules).json["errors"] for rules in ("strict", "bfcl")] == [1, 0]


def test_an_answer_outside_its_models_form_is_no_call(cli):
    tasks = judge_for("bfcl/simple_python").catalog.tasks[:40]
    rows = [{"id": task.id, "result": task.accept[0]} for task in tasks]
    rows[1]["result"] = '{"name": "math.factorial", "parameters": {"number": 5}}'
    for given, verdict in ((rows, "inaccurate"), (rows[:2], "correct")):
        file = write_lines(Path(f"{len(given)}.jsonl"), given)
        scored = cli("score", "--catalog", "bfcl/simple_python", "--rules", "bfcl", "--responses", file, "--json")
        assert read_lines(f"{scored.json['out']}/samples.jsonl")[1]["verdict"] == verdict


@pytest.mark.slow
def test_one_command_runs_it_natively_and_exports_it(cli, serve):
    def respond(body):
        function = {"name": body["tools"][0]["function"]["name"], "arguments": '{"number": 5}'}
        return completion(None, tool_calls=[{"id": "1", "type": "function", "function": function}])

    server = serve(respond)
    asked = ("--model", "org/m", "--base-url", server.url, "--limit", 2, "--out", "out", "--json")
    run = cli("run", "--catalog", "bfcl", "--tools", "--rules", "bfcl", "--export", "bfcl", *asked).json
    assert (run["retriever"], run["correct"], run["hallucinated"], len(run["runs"])) == ("own", 1, 1, 1)
    assert '"dict"' not in json.dumps(server.requests)
    assert read_lines("out/result/org_m-FC/non_live/BFCL_v4_simple_python_result.json")[1] == FACTORIAL
    assert cli("rejudge", "out", "--rules", "strict", "--json").json["correct"] == 1


@pytest.mark.slow
def test_java_is_offered_as_source_text(cli, serve):
    server = serve(lambda _: "")
    cli("run", "--catalog", "bfcl/simple_java", "--tools", "--model", "m", "--base-url", server.url)
    schemas = [
        each for body in server.requests for each in body["tools"][0]["function"]["parameters"]["properties"].values()
    ]
    assert {each["type"] for each in schemas} == {"string"}
    assert any("source text of a Java HashMap" in each["description"] for each in schemas)


@pytest.mark.parametrize(
    ("model", "flags", "folder", "result"),
    [
        ("gpt-FC", ["--tools"], "gpt-FC", FACTORIAL["result"]),
        (
            "Qwen/Qwen3-8B",
            ["--tools"],
            "Qwen_Qwen3-8B-FC",
            '<tool_call>\n{"name": "math.factorial", "arguments": {"number": 5}}\n</tool_call>',
        ),
        ("Qwen/Qwen3-8B", [], "Qwen_Qwen3-8B", "[math.factorial(number=5)]"),
    ],
)
def test_an_export_suits_the_decoder_that_its_folder_chooses(cli, serve, model, flags, folder, result):
    def respond(body):
        if "tools" not in body:
            return "[math.factorial(number=5)]"
        function = {"name": body["tools"][0]["function"]["name"], "arguments": '{"number": 5}'}
        return completion(None, tool_calls=[{"id": "1", "type": "function", "function": function}])

    asked = ("--model", model, "--base-url", serve(respond).url, "--limit", 2, "--out", "out")
    cli("run", "--catalog", "bfcl/simple_python", *flags, "--export", "bfcl", *asked)
    exported = read_lines(f"out/result/{folder}/non_live/BFCL_v4_simple_python_result.json")
    assert {row["id"]: row["result"] for row in exported}["simple_python_1"] == result


@pytest.mark.slow
def test_an_export_has_the_passwords_that_its_tasks_ask_for(cli):
    tasks = [task for task in judge_for("bfcl").catalog.tasks if task.accept and "password=" in task.accept[0]]
    rows = [{"id": task.id, "result": task.accept[0]} for task in tasks]
    cli(
        "score",
        "--catalog",
        "bfcl",
        "--responses",
        write_lines(Path("m.jsonl"), rows),
        "--export",
        "bfcl",
        "--out",
        "out",
    )
    exported = [row for file in Path("out/result").rglob("*.json") for row in read_lines(file)]
    assert sorted(exported, key=str) == sorted(rows, key=str)

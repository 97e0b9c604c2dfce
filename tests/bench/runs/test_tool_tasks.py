"""Runs of tasks that have their own tools, a history, or no call as their answer."""

import json
from pathlib import Path

import pytest

from apizoo import InputError, load_catalog
from apizoo.formats.tasks import read_tasks, write_task_file
from support.data import read_lines, write_json, write_lines
from support.server import completion

SCHEMA = {
    "type": "object",
    "properties": {
        "seats": {"type": "integer", "minimum": 1, "maximum": 9},
        "on": {"type": "string", "format": "date"},
        "car": {"$ref": "#/$defs/Car"},
    },
    "$defs": {"Car": {"type": "object", "properties": {"type": {"type": "string", "description": "Van or saloon."}}}},
}
BOOK = {"type": "function", "function": {"name": "book", "description": "Book a ferry.", "parameters": SCHEMA}}
TIDE = {"name": "tide", "description": "Tell the tide times.", "input_schema": {"type": "object", "properties": {}}}
HISTORY = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": "Book if the tide is high."},
    {"role": "assistant", "content": [{"type": "tool_use", "id": "t1", "name": "tide", "input": {}}]},
    {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t1", "content": "high"}]},
]
TASKS = [
    {"id": "book", "question": "Book two ferry seats.", "tools": [BOOK], "calls": [{"book": {"seats": [2]}}]},
    {"id": "none", "question": "Bake a cake.", "tools": [TIDE], "accept": []},
    {"id": "later", "messages": HISTORY, "tools": [TIDE, BOOK], "accept": ["book()"], "free": ["*"]},
]


@pytest.fixture
def run(cli, serve):
    def call(respond, *more, tasks=TASKS):
        server, file = serve(respond), write_lines(Path("ferries.jsonl"), tasks)
        outcome = cli("run", "--tasks", file, "--model", "m", "--base-url", server.url, "--out", "out", "--json", *more)
        return outcome, server.requests

    return call


def calling(*calls):
    functions = ({"name": name, "arguments": arguments} for name, arguments in calls)
    return completion(None, tool_calls=[{"id": "x", "type": "function", "function": each} for each in functions])


def about(requests, words):
    return [body for body in requests if words in json.dumps(body["messages"])]


def reasons():
    return [each["reason"] for each in read_lines("out/samples.jsonl")]


def test_native_tools_and_history_reach_the_model_as_written(run, cli):
    outcome, requests = run(lambda _: calling(("book", '{"seats": 2}')), "--tools")
    assert (outcome.json["catalog"], outcome.json["retriever"]) == ("ferries", "own")
    assert reasons() == ["exact", "unknown_function", "exact"]
    [first], [later] = about(requests, "two ferry"), about(requests, "Be brief")
    assert (first["tools"], first["messages"]) == ([BOOK], [{"role": "user", "content": TASKS[0]["question"]}])
    assert [each["role"] for each in later["messages"]] == ["system", "user", "assistant", "tool"]
    assert later["messages"][2]["tool_calls"][0]["id"] == later["messages"][3]["tool_call_id"]
    assert cli("rejudge", "out", "--json").json["correct"] == 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("before", "after", "status"),
    [
        (HISTORY, HISTORY, 0),
        (HISTORY, [{"role": "system", "content": "Never book."}, *HISTORY[1:]], 2),
        (HISTORY, HISTORY[1:2], 2),
        (HISTORY[1:2], HISTORY, 2),
    ],
)
def test_rejudging_takes_a_new_answer_and_no_new_history(run, cli, before, after, status):
    run(lambda _: "book()", tasks=[TASKS[2] | {"messages": before}])
    write_lines(Path("ferries.jsonl"), [TASKS[2] | {"messages": after, "accept": ["tide()"]}])
    outcome = cli("rejudge", "out")
    assert outcome.status == status
    assert ("its history has changed" in outcome.err) == (status == 2)
    assert (reasons() == ["exact"]) == (status == 2)


def test_in_the_prompt_a_schema_is_whole_and_a_history_is_text(run):
    outcome, requests = run(lambda body: "No tool fits." if about([body], "cake") else "[book(seats=12)]")
    assert reasons() == ["wrong_argument", "declined", "wrong_argument"]
    system, *turns = about(requests, "Be brief")[0]["messages"]
    assert json.dumps(SCHEMA) in system["content"]
    assert system["content"].endswith("Be brief.")
    assert [each["content"] for each in turns] == [HISTORY[1]["content"], "[tide()]", "Result of tide: high"]
    assert not any("tools" in body for body in requests)
    baselines = outcome.json["baselines"]
    assert (baselines["constant"]["accuracy"], baselines["random"]["accuracy"]) == pytest.approx((2 / 3, 0.5))


def test_a_tool_list_is_offered_as_written(run):
    catalog, tasks = write_json(Path("tools.json"), [BOOK]), [{"question": "Book.", "accept": ["book()"]}]
    _, [body] = run(lambda _: "", "--catalog", catalog, "--retriever", "all", "--tools", tasks=tasks)
    assert body["tools"] == [BOOK]


def test_a_retrieved_tool_of_another_task_is_real(run, cli):
    tasks = [TASKS[0] | {"question": "Book seats when the tide times suit the tide."}, TASKS[1]]
    run(lambda _: "[tide()]", "--retriever", "bm25", "--top-k", 2, tasks=tasks)
    assert reasons() == ["wrong_api", "needless_call"]
    cli("rejudge", "out")
    assert reasons() == ["wrong_api", "needless_call"]


def test_the_oracle_shows_every_wanted_tool(run):
    task = {"question": "Both.", "tools": [TIDE, BOOK], "accept": ["[book(), tide()]"]}
    run(lambda _: "", "--retriever", "oracle", tasks=[task])
    assert sorted(read_lines("out/samples.jsonl")[0]["retrieved"]) == ["book", "tide"]


def test_repair_replays_native_calls_and_lets_a_model_decline(run):
    def respond(body):
        if about([body], "cake"):
            return "No tool fits."
        is_first = len(body["messages"]) == 1
        return calling(("book", '{"places": 2}'), ("book", "{}")) if is_first else calling(("book", '{"seats": 2}'))

    _, requests = run(respond, "--tools", "--strategy", "repair", tasks=TASKS[:2])
    assert (reasons(), len(requests)) == (["exact", "declined"], 3)
    _, said, *results = requests[-1]["messages"]
    assert [call["function"]["arguments"] for call in said["tool_calls"]] == ['{"places": 2}', "{}"]
    assert [each["tool_call_id"] for each in results] == [call["id"] for call in said["tool_calls"]]
    assert "book has no argument places" in results[0]["content"]


def test_a_broken_native_call_is_replayed_as_text(run):
    _, requests = run(lambda _: calling(("book", '{"seats": ')), "--tools", "--strategy", "repair", tasks=TASKS[:1])
    assert [each["role"] for each in requests[1]["messages"]] == ["user", "assistant", "user"]


@pytest.mark.parametrize(
    ("task", "cause"),
    [
        (TASKS[0], "has its own tools"),
        ({"question": "?", "accept": []}, "wants no call"),
        ({"question": "?", "accept": ["[book(), tide()]"]}, "wants several calls"),
    ],
)
def test_constrained_refuses_with_the_reason(run, task, cause):
    catalog = write_json(Path("tools.json"), [BOOK, TIDE])
    outcome, requests = run(lambda _: "", "--catalog", catalog, "--strategy", "constrained", tasks=[task])
    assert outcome.status == 2
    assert cause in outcome.err
    assert requests == []


def test_scoring_needs_no_catalog(cli):
    tasks = write_lines(Path("tasks.jsonl"), TASKS)
    answers = write_lines(Path("answers.jsonl"), [{"id": "book", "result": [{"book": {"seats": 2}}]}])
    assert cli("score", "--tasks", tasks, "--responses", answers, "--json").json["correct"] == 1
    assert cli("check", "--tasks", tasks, "--task", "none", "No.", "--json").json["reason"] == "declined"


def test_tasks_are_written_and_stored_whole(cli):
    tasks = read_tasks(write_lines(Path("tasks.jsonl"), TASKS))
    write_task_file(tasks, "again.jsonl")
    assert read_tasks("again.jsonl") == tasks
    assert cli("catalog", "add", "starter", "--tasks", "tasks.jsonl", "--name", "ferries").status == 0
    assert load_catalog("ferries").tasks == tasks


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"tools": "book"}, "'tools' must be a list of objects"),
        ({"tools": [BOOK, BOOK]}, "two tools are named book"),
        ({"tools": [{"type": "web_search"}]}, "no schema for web_search"),
        ({"tools": [{"name": "f", "parameters": {"a": {"type": "string"}}}]}, "'parameters' of the tool f"),
        ({"calls": [{"book": {"seats": 2}}]}, r"\[accepted values\]"),
        ({"calls": [{"book": {}}], "accept": ["book()"]}, "'accept' or 'calls', not both"),
        ({"messages": HISTORY}, "'question' or 'messages', not both"),
        ({"messages": HISTORY[:3]}, "end with one or with a tool's result"),
        ({"messages": [*HISTORY[:3], HISTORY[1]]}, "'t1' in 'messages' has no result"),
        ({"messages": [HISTORY[1], HISTORY[3]]}, "follows no call"),
        ({"messages": [{"role": "user", "content": [{"type": "image_url"}]}]}, "may hold only text"),
        ({"messages": [{"role": "human", "content": "Hi"}]}, "role must be one of"),
        ({}, "has no 'tools', so it needs a --catalog"),
    ],
)
def test_a_faulty_task_is_named_by_its_line(fields, cause):
    file = write_lines(Path("tasks.jsonl"), [TASKS[0], {"question": "?"} | fields])
    with pytest.raises(InputError, match=f"tasks.jsonl, line 2.*{cause}"):
        load_catalog(None, file)

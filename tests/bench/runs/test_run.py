import json
from pathlib import Path

import pytest

from bench.models.embedders import LocalEmbedder
from support.data import FIXTURES, ROOT, read_csv, read_lines, write_lines
from support.running import SAID, TOOLS, as_scripted, run_arguments
from support.server import completion, error, question_of


def test_one_cell_writes_its_folder(cli, serve, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    outcome = cli(*run_arguments(serve(as_scripted), "--json"))
    summary = json.loads(Path("out/summary.json").read_text())
    assert [summary[name] for name in ("n", "correct", "inaccurate", "hallucinated", "errors")] == [4, 2, 1, 1, 0]
    assert (outcome.status, outcome.json["accuracy"]) == (0, 0.5)
    sample = read_lines("out/samples.jsonl")[0]
    assert (sample["api"], sample["retrieved"], sample["finish_reason"]) == ("audio.trim", ["audio.trim"], "stop")
    assert "Cut a recording to a length." in sample["prompt"][-1]["content"]
    [row] = read_csv("out/leaderboard.csv")
    assert (row["model"], row["hallucination"], row["prompt_tokens"], row["top_k"]) == ("m", "0.25", "40", "1")
    assert float(row["accuracy_low"]) == pytest.approx(0.15, abs=0.001)
    assert json.loads(Path("out/manifest.json").read_text())["hashes"].keys() == {"catalog", "tasks", "prompt", "model"}
    assert not any("sk-secret" in path.read_text() or "127.0.0.1" in path.read_text() for path in Path("out").iterdir())


@pytest.mark.slow
def test_a_grid_has_a_subfolder_for_each_cell(cli, serve):
    server = serve(as_scripted)
    outcome = cli(*run_arguments(server, "--model", "a/m,b/m", retriever="none,all"))
    assert len(read_csv("out/leaderboard.csv")) == len(list(Path("out").glob("*/samples.jsonl"))) == 4
    assert all(text in outcome.out for text in ("a/m", "best constant answer", "not in the catalog"))
    zero_shot, whole = (str(body["messages"]) for body in (server.requests[0], server.requests[4]))
    assert "the tools tools" not in zero_shot
    assert "audio.trim" not in zero_shot
    assert all(name in whole for name in ("audio.trim", "book-flight", "log.event"))


def test_errors_get_no_verdict_and_are_asked_again(cli, serve):
    server = serve(lambda body: error(400, "context too long") if "login" in question_of(body) else as_scripted(body))
    outcome = cli(*run_arguments(server))
    assert outcome.status == 1
    assert "incomplete" in outcome.out
    assert "too long" in outcome.err
    assert [sample["verdict"] for sample in read_lines("out/samples.jsonl")] == [
        "correct",
        "correct",
        "inaccurate",
        None,
    ]
    [row] = read_csv("out/leaderboard.csv")
    assert (row["n"], row["errors"], row["hallucination"], row["status"], row["rank"]) == (
        "3",
        "1",
        "0.0",
        "incomplete",
        "",
    )
    server.respond = as_scripted
    assert cli(*run_arguments(server)).status == 0
    assert len(server.requests) == 5


def test_native_tools(cli, serve):
    def respond(body):
        [tool] = body["tools"]
        call = {"name": tool["function"]["name"], "arguments": '{"file": "a.wav", "seconds": 5}'}
        return completion(None, "tool_calls", tool_calls=[{"id": "1", "type": "function", "function": call}])

    server = serve(respond)
    assert cli(*run_arguments(server, "--tools", "--limit", 1, "--json", retriever="oracle")).json["correct"] == 1
    schema = server.requests[0]["tools"][0]["function"]["parameters"]
    assert (schema["required"], schema["properties"]["codec"]["enum"]) == (["file", "seconds"], ["mp3", "flac"])


def test_a_users_template(cli, serve):
    Path("mine.txt").write_text("[system]\nUse {{ library }}.\n[user]\n{{ question }}\n[assistant]\naudio.")
    write_lines(Path("t.jsonl"), [{"id": 1, "question": "[system]\n{{ 1 + 1 }}", "accept": ["audio.trim('a', 1)"]}])
    server = serve(lambda body: "trim('a', 1)")
    assert (
        cli(*run_arguments(server, "--tasks", "t.jsonl", "--prompt", "mine.txt", "--json", retriever="none")).json[
            "correct"
        ]
        == 1
    )
    assert [message["content"] for message in server.requests[0]["messages"]][1:] == ["[system]\n{{ 1 + 1 }}", "audio."]


def test_a_catalog_without_tasks_is_an_unranked_smoke_test(cli, serve):
    server = serve(lambda body: "GET /books/newest")
    outcome = cli(
        "run",
        "--catalog",
        ROOT / "docs/example/library.yaml",
        "--base-url",
        server.url,
        "--retriever",
        "none",
        "--out",
        "out",
    )
    [row] = read_csv("out/leaderboard.csv")
    assert row["status"] == "smoke test"
    assert row["rank"] == ""
    assert row["accuracy"] == "0.2"
    assert "Smoke test" in outcome.out
    assert "List the latest arrivals." in map(question_of, server.requests)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--retriever", "magic"), "unknown retriever"),
        (("--strategy", "magic"), "unknown strategy"),
        (("--backend", "transformers"), "--base-url is for the openai backend"),
        (("--catalog", "startr"), "Did you mean starter"),
        (("--catalog", "starter"), "tasks.jsonl, line 1: task '1' accepts"),
        (("--limit", "0"), "at least 1"),
        (("--limit", "few"), "not a whole number"),
        (("--prompt", "{question}"), "must show the task"),
        (("--prompt", "{{ question }} {{ reference }}"), "uses 'reference'"),
        (("--prompt", "{{ question }}"), "never shows"),
        (("--prompt", "{{ question.__class__.__mro__ }}{{ documents }}"), "unsafe"),
        (("--tools", "--retriever", "none"), "retrieves nothing"),
        (("--out", FIXTURES / "tools.json"), "cannot be written"),
    ],
)
def test_bad_usage_is_refused_before_any_request(cli, serve, arguments, message):
    server = serve(as_scripted)
    outcome = cli(*run_arguments(server, *arguments))
    assert (outcome.status, outcome.out, server.requests) == (2, "", [])
    assert message in outcome.err


@pytest.mark.slow
@pytest.mark.parametrize(("name", "file"), [("gorilla", "responses_gorilla.jsonl"), ("parquet", "samples.parquet")])
def test_exported_answers_score_the_same(cli, serve, name, file):
    cli(*run_arguments(serve(as_scripted), "--export", name))
    assert cli("score", *TOOLS, "--responses", f"out/{file}", "--json").json["correct"] == 2
    if name == "gorilla":
        assert [(row["question_id"], row["text"]) for row in read_lines(f"out/{file}")] == list(
            enumerate(SAID.values(), 1)
        )


def test_a_row_states_the_sampling_that_was_really_used(cli, serve):
    server = serve(lambda body: error(400, "Unknown parameter: 'seed'.") if "seed" in body else as_scripted(body))
    for _ in range(2):
        assert cli(*run_arguments(server, "--engine-option", "top_p=0.5", "--temperature", 1)).status == 0
        row = read_csv("out/leaderboard.csv")[0]
        assert (row["sampling"], row["seed"], row["prompt_cut"]) == ("temperature=1 seed=server top_p=0.5", "", "0")


def test_all_retrieval_comes_before_the_first_request(cli, serve, classifier, monkeypatch):
    server, asked_before = serve(as_scripted), []
    monkeypatch.setattr("bench.runs.runner.unload", lambda _: asked_before.append(len(server.requests)))
    embed = LocalEmbedder.embed
    monkeypatch.setattr(
        LocalEmbedder, "embed", lambda *given: asked_before.append(len(server.requests)) or embed(*given)
    )
    assert cli(*run_arguments(server, retriever="none,dense")).status == 0
    assert len(asked_before) > 1
    assert set(asked_before) == {0}


def test_a_note_stays_until_another_is_given(cli, serve):
    arguments = run_arguments(serve(as_scripted), "--json")
    assert [cli(*arguments, *more).json.get("note") for more in ((), ("--note", "Odd."), ())] == [None, "Odd.", "Odd."]
    assert [cli("rejudge", "out", "--json", *more).json.get("note") for more in ((), ("--note", ""))] == ["Odd.", None]

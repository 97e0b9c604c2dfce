"""No command replaces a file that it did not write, or an answer that was paid for; and none stores a key."""

import json
import shutil
from pathlib import Path

import pytest

import bench
from bench.secrets import command_without_secrets, redacted, secret_values, without_secrets
from bench.store.entry_log import entry_key
from bench.store.folder import RunFolder
from support.data import FIXTURES, read_lines, write_json, write_lines
from support.running import TOOLS, as_scripted, run_arguments
from support.server import error

KEY = "sk-0123456789abcdef"


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file() and path.name != ".lock"}


@pytest.fixture
def commands(cli, serve):
    server = serve(as_scripted)
    cli(*run_arguments(server, out="first"))
    answers = [write_lines(Path(name), [{"id": "1", "response": "f()"}]) for name in ("a.jsonl", "b.jsonl")]
    log = {"tools": [], "messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hi"}]}
    return {
        "run": run_arguments(server),
        "grid": run_arguments(server, retriever="none,bm25"),
        "score": ("score", *TOOLS, "--responses", answers[0], "--out", "out"),
        "scores": ("score", *TOOLS, "--responses", *answers, "--out", "out"),
        "logs": ("score", "--logs", write_lines(Path("log.jsonl"), [log]), "--out", "out"),
        "rejudge": ("rejudge", "first", "--out", "out"),
        "report": ("report", "first", "--out", "out"),
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "name"),
    [
        *((command, "leaderboard.csv") for command in ("run", "grid", "score", "scores", "logs", "rejudge", "report")),
        *((command, "samples.jsonl") for command in ("run", "score", "rejudge")),
        ("rejudge", "manifest.json"),
        ("report", "report.html"),
    ],
)
def test_a_users_file_stays(cli, commands, command, name):
    Path("out").mkdir()
    Path("out/notes.txt").write_text("Mine.")
    Path("out", name).write_text('{"mine": true}')
    before = contents("out")
    outcome = cli(*commands[command])
    assert outcome.status == 2
    assert "out" in outcome.err
    assert contents("out") == before
    Path("out", name).unlink()
    assert [cli(*commands[command]).status for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("command", ["score", "logs", "rejudge"])
def test_a_folder_in_use_is_refused(cli, commands, command):
    with RunFolder(Path("out")).locked():
        assert "another process" in cli(*commands[command]).err


def test_a_copy_of_a_run_keeps_its_answers(cli, serve, commands):
    cli(*commands["rejudge"])
    before, down = read_lines("out/samples.jsonl"), serve(lambda _: error(400, "no"))
    assert "other settings" in cli(*run_arguments(down, "--same-model", "--seed", 1)).err
    assert cli(*run_arguments(down, "--same-model")).status == 0
    assert (read_lines("out/samples.jsonl"), down.requests) == (before, [])


def test_a_damaged_copy_is_not_written_over(cli, commands):
    cli(*commands["rejudge"])
    first, *rest = Path("out/samples.jsonl").read_text().splitlines(keepends=True)
    Path("out/samples.jsonl").write_text(damaged := "".join([first, "{torn\n", *rest]))
    assert (cli(*commands["run"]).status, Path("out/samples.jsonl").read_text()) == (2, damaged)


def test_rejudging_does_not_replace_a_copy_of_another_run(cli, serve, commands):
    cli(*commands["rejudge"])
    cli(*run_arguments(serve(lambda _: "Other."), out="second"))
    assert "holds another run" in cli("rejudge", "second", "--out", "out").err


@pytest.mark.parametrize(
    ("change", "status"), [({"accept": ["audio.trim('b.wav', 1)"]}, 0), ({"question": "Other?"}, 2)]
)
def test_rejudging_takes_a_new_answer_and_no_new_question(cli, commands, change, status):
    first, *rest = read_lines(FIXTURES / "tasks.jsonl")
    before = contents("first")
    outcome = cli("rejudge", "first", "--tasks", write_lines(Path("tasks.jsonl"), [first | change, *rest]))
    assert outcome.status == status
    assert (contents("first") == before) == (status == 2)


def test_an_export_does_not_replace_its_source(cli):
    row = {"question_id": 1, "text": "f()", "answer_id": "mine", "model_id": "m", "metadata": {}}
    file = write_lines(Path("responses_gorilla.jsonl"), [row])
    assert cli("score", *TOOLS, "--responses", file, "--out", ".", "--export", "gorilla").status == 2
    assert read_lines(file) == [row]


def test_detect_replaces_only_its_own_scores(cli, classifier):
    answers = write_lines(Path("answers.jsonl"), [{"id": 1, "source": "It rained.", "response": "It rained."}])
    detecting = ("detect", "--input", answers, "--detector", "nli", "--out")
    assert cli(*detecting, write_lines(Path("mine.jsonl"), [{"id": 1}])).status == 2
    assert [cli(*detecting, "scores.jsonl").status for _ in range(2)] == [0, 0]


def test_no_key_reaches_a_file_and_a_new_key_resumes(cli, serve):
    server = serve(as_scripted)
    for key in (KEY, KEY[::-1]):
        options = (
            "--engine-option",
            f"api_key={key}",
            f"--engine-option=hf-token={key}",
            "--engine-option",
            "top_p=0.5",
        )
        assert cli(*run_arguments(server, *options)).status == 0
    cli("report", "out", "--out", "out/report")
    assert [path for path, content in contents("out").items() if KEY[::-1].encode() in content] == []
    assert (len(server.requests), RunFolder(Path("out")).summary()["engine_options"]) == (4, {"top_p": 0.5})


def test_a_folder_that_holds_a_key_resumes_and_loses_it(cli, serve):
    shutil.copytree(FIXTURES / "format_1/run", "old")
    for name in ("manifest.json", "summary.json"):
        stored = json.loads(Path("old", name).read_text())
        stored.get("settings", stored)["engine_options"] = {"hf_token": KEY}
        stored.get("sources", stored)["command"] = f"python -m bench run --engine-option hf_token={KEY}"
        write_json(Path("old", name), stored)
    bench.report("old", "report")
    assert not any(KEY.encode() in content for content in contents("report").values())
    server, model = serve(as_scripted), stored["model"]
    resumed = cli(*run_arguments(server, "--engine-option", f"hf_token={KEY}", "--model", model, out="old"))
    assert (resumed.status, server.requests) == (0, []), resumed.err
    assert not any(KEY.encode() in content for content in contents("old").values())


def test_only_secrets_are_left_out():
    kept = {"eos_token": "</s>", "max_tokens": 5, "stop_token_ids": [1], "tokenizer": "a/b", "prompt_cache_key": "k"}
    secret = {"token": KEY, "use_auth_token": KEY, "aws_secret_access_key": KEY}
    nested = {
        "headers": {"Authorization": KEY, "X-Api-Key": KEY},
        "proxy": f"http://me:{KEY}@host",
        "a": f"{{'token': '{KEY}'}}",
    }
    assert without_secrets(kept | secret | nested) == kept | {"headers": {}, "proxy": "http://host", "a": "SECRET"}
    assert KEY not in command_without_secrets(f"""run --engine-option 'headers={{"Authorization": "{KEY}"}}'""")


def test_a_key_goes_in_the_header_and_no_token_in_the_body(cli, serve, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "another")
    server = serve(as_scripted)
    cli(*run_arguments(server, "--engine-option", f"api_key={KEY}", "--engine-option", f"hf_token={KEY}"))
    assert server.headers["Authorization"] == f"Bearer {KEY}"
    assert KEY not in json.dumps(server.requests)


@pytest.mark.parametrize("is_of_an_earlier_release", [False, True])
def test_the_journal_serves_a_killed_run_whose_key_was_changed(cli, serve, is_of_an_earlier_release):
    server = serve(as_scripted)

    def killed_run(key):
        summary = cli(*run_arguments(server, "--engine-option", f"api_key={key}", "--json")).json
        Path("out/samples.jsonl").unlink()
        return summary["n"], summary["seconds"], len(server.requests)

    first = killed_run(KEY)
    if is_of_an_earlier_release:  # whose entries were named from the key too
        name, entries = json.dumps(["m", "openai", {"api_key": KEY}]), read_lines("out/journal.jsonl")
        prompts = {as_scripted(body): body["messages"] for body in server.requests}
        for entry in entries:
            asked = {"key": entry["reply"]["key"], "messages": prompts[entry["reply"]["text"]]}
            entry["request"] = entry_key([name, asked | {"max_tokens": entry.pop("max_tokens")}])
            del entry["origin"]
        write_lines(Path("out/journal.jsonl"), entries)
    assert killed_run(KEY) == killed_run(KEY[::-1]) == first == (4, first[1], 4)


def test_an_error_loses_every_secret_that_was_given_and_nothing_else():
    options = {"headers": {"Authorization": f"Bearer {KEY}"}, "proxy": "http://me:hunter2@host", "eos_token": "<end>"}
    said = f"{KEY} hunter2 123456 <end> http://you:other@host"
    found = redacted(said, secret_values(options | {"api_key": 123456}))
    assert found == "[key] [key] [key] <end> http://host"

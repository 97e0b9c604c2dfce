"""No key reaches a stored or published file, and hiding one changes no verdict."""

import base64
import gzip
import json
import re
from pathlib import Path

import pytest

import bench
from bench.secrets import command_without_secrets, without_secrets
from support.data import read_lines, write_json, write_lines
from support.running import as_scripted, run_arguments
from support.scanning import write

KEY, OTHER = "sk-proj-" + "FAKEa1B2c3" * 5, "ghp_" + "FAKEx9Y8z" * 4
SCHEMA = {
    "type": "object",
    "properties": {"value": {"type": "string", "pattern": "^(ghp_[A-Za-z0-9]{36}|sk-.*)$"}, "mode": {"enum": ["a"]}},
}
TOOLS = [{"name": "log_in", "description": "Log in.", "parameters": SCHEMA}]


def leaks(*folders):
    """The files that hold any part of a made-up key. The report's page keeps its answers compressed."""
    found = []
    for file in (each for folder in folders for each in Path(folder).rglob("*") if each.is_file()):
        content = file.read_bytes()
        content += b"".join(gzip.decompress(base64.b64decode(each)) for each in re.findall(rb"H4sI[\w+/=]+", content))
        if b"FAKE" in content:
            found.append(file.as_posix())
    return found


def test_keys_in_a_log_reach_no_file(cli):
    call = {"type": "tool_use", "name": "log_in", "input": {"value": OTHER, "mode": KEY}}
    messages = [{"role": "user", "content": f"my token is {OTHER}"}, {"role": "assistant", "content": [call]}]
    rows = [{"id": "a", "tools": TOOLS, "messages": messages}, {"id": KEY, "messages": [{"role": OTHER}]}]
    outcome = cli("score", "--logs", write_lines(Path("log.jsonl"), rows), "--out", "out")
    cli("report", "out", "--out", "report")
    assert Path("report/report.html").exists()
    assert leaks("out", "report") == []
    assert "FAKE" not in outcome.out + outcome.err


@pytest.mark.parametrize(
    ("shown", "key"),
    [
        ({"role": "tool", "content": '{"access_token": "FAKE7d6c5b4a39281706"}'}, "FAKE7d6c5b4a39281706"),
        ({"role": "system", "content": "Sign in with password='FAKE-pw-77'."}, "FAKE-pw-77"),
    ],
)
def test_a_key_that_one_message_names_is_hidden_where_a_later_turn_repeats_it(cli, shown, key):
    call = {"type": "tool_use", "name": "log_in", "input": {"mode": key}}
    messages = [shown, {"role": "user", "content": "Go on."}, {"role": "assistant", "content": [call]}]
    cli("score", "--logs", write_lines(Path("log.jsonl"), [{"tools": TOOLS, "messages": messages}]), "--out", "out")
    cli("report", "out", "--out", "report")
    assert [each["reason"] for each in read_lines("out/samples.jsonl")] == ["unknown_value"]
    assert leaks("out", "report") == []


def test_options_of_any_name_reach_no_file_and_the_run_resumes(cli, serve):
    server = serve(as_scripted)
    options = ["azure_ad_token=FAKE1111", "openai_key=FAKE2222", 'extra_headers={"A-B": "Bearer FAKE"}', "x=FAKE4444"]
    arguments = run_arguments(server, *(f"--engine-option={each}" for each in options))
    for _ in range(2):
        outcome = cli(*arguments, "--json")
        assert outcome.status == 0, outcome.err
        assert "FAKE" not in outcome.out + outcome.err
        assert leaks("out") == []
    assert len(server.requests) == 4


def test_settings_are_kept_and_a_change_to_a_hidden_value_is_seen():
    kept = {"dtype": "bfloat16", "revision": "0a1b2c3d4e5f6a7b8c9d0a1b2c3d4e5f6a7b8c9d", "reasoning_effort": "high"}
    assert without_secrets(kept) == kept
    first, second = (without_secrets({"x": value}) for value in ("FAKE1111", "FAKE2222"))
    assert first != second
    assert without_secrets(first) == first
    command = command_without_secrets("run --engine-option x=FAKE1111 --engine-option openai_key=FAKE")
    assert "FAKE" not in command
    assert command_without_secrets(command) == command


@pytest.mark.parametrize("strategy", ["direct", "repair"])
def test_answers_with_keys_keep_their_verdicts_when_resumed_and_judged_again(cli, serve, strategy):
    said = {
        "right": f"log_in(value='{OTHER}')",
        "another": f"log_in(value='{KEY}')",
        "invented": f"log_in(value='{KEY}', mode='{KEY}')",
    }
    tasks = [{"id": name, "question": f"{name}: use {OTHER}", "accept": [said["right"]]} for name in said]
    server = serve(lambda body: next(text for name, text in said.items() if f"{name}: use" in json.dumps(body)))
    command = [
        "run",
        "--catalog",
        write_json(Path("tools.json"), TOOLS),
        "--tasks",
        write_lines(Path("t.jsonl"), tasks),
    ]
    command += [
        "--model",
        "m",
        "--base-url",
        server.url,
        "--retriever",
        "oracle",
        "--strategy",
        strategy,
        "--out",
        "out",
    ]

    def reasons():
        assert leaks("out") == []
        return [each["reason"] for each in read_lines("out/samples.jsonl")]

    cli(*command, "--export", "gorilla")
    asked, expected = len(server.requests), ["exact", "wrong_argument", "unknown_value"]
    assert reasons() == expected
    bench.rejudge("out")
    assert reasons() == expected
    Path("out/samples.jsonl").unlink()
    cli(*command)
    assert reasons() == expected
    assert len(server.requests) == asked


@pytest.mark.usefixtures("classifier")
def test_keys_reach_no_file_of_a_detector(cli):
    rows = [{"id": "a", "response": f"The key is {KEY} today.", "source": f"The token is {OTHER} now."}]
    outcome = cli("detect", "--input", write_lines(Path("in.jsonl"), rows), "--detector", "nli", "--out", "out/a.jsonl")
    assert outcome.status == 0, outcome.err
    assert leaks("out") == []
    assert "FAKE" not in outcome.out


@pytest.mark.parametrize("output", [[], ["--json"], ["--format", "github"], ["--format", "sarif"]])
def test_keys_reach_no_output_of_a_scan(cli, output):
    write({"a.py": f"log_in(mode='{KEY}')\n", "tools.json": json.dumps(TOOLS)})
    outcome = cli("scan", "a.py", "--catalog", "tools.json", *output)
    assert outcome.status == 3
    assert "FAKE" not in outcome.out

import json
import sys
from pathlib import Path

import pytest

from support.data import read_lines, write_lines
from support.index import index_of

pytestmark = pytest.mark.slow

ENVIRONMENT = ("--catalog", f"env:{sys.executable}", "--tasks", "tasks.jsonl")
ANSWER = "import json\nimport tide_table\njson.dumps(tide_table.today())"


@pytest.fixture(autouse=True)
def _files():
    write_lines(Path("tasks.jsonl"), [{"id": "1", "question": "Print today's tides."}])
    write_lines(Path("answers.jsonl"), [{"id": "1", "response": ANSWER}])


def test_score_stores_the_replies_and_rejudge_needs_no_network(cli, serve):
    index = serve(index_of())
    secret = index.url.replace("://", "://me:hunter2@")
    plain = cli("score", *ENVIRONMENT, "--responses", "answers.jsonl", "--out", "plain", "--json").json
    asked = cli("score", *ENVIRONMENT, "--responses", "answers.jsonl", "--out", "run", "--index-url", secret, "--json")
    assert (plain["hallucination"], asked.json["hallucination"]) == (0, 1)
    assert asked.json["signature"] == plain["signature"].replace("strict", "strict+lookups")
    assert not any("hunter2" in file.read_text() for file in Path("run").iterdir())
    count = len(index.requests)
    assert cli("rejudge", "run", "--out", "again").status == 0
    assert read_lines("again/samples.jsonl")[0]["reason"] == "unknown_package"
    assert len(index.requests) == count


def test_repair_is_told_of_an_unknown_package(cli, serve):
    index = serve(index_of())
    model = serve(lambda body: "import json\njson.dumps([])" if "no such package" in json.dumps(body) else ANSWER)
    asking = ("--model", "m", "--base-url", model.url, "--strategy", "repair", "--index-url", index.url)
    assert cli("run", *ENVIRONMENT, *asking, "--out", "run").status == 0
    [sample] = read_lines("run/samples.jsonl")
    assert [each["reason"] for each in sample["rounds"]] == ["unknown_package", "exists"]


def test_scan_looks_up_only_when_asked(cli, serve):
    index = serve(index_of())
    Path("tides.py").write_text(ANSWER)
    assert cli("scan", "tides.py", "--python", sys.executable).status == 0
    outcome = cli("scan", "tides.py", "--python", sys.executable, "--index-url", index.url)
    assert outcome.status == 3
    assert "tides.py:2:8" in outcome.out


def test_gorillas_rules_take_no_look_ups(cli):
    hub = Path(__file__).parents[2] / "fixtures/hub.jsonl"
    outcome = cli("score", "--catalog", hub, "--responses", "answers.jsonl", "--rules", "gorilla", "--look-up")
    assert outcome.status == 2
    assert "strict rules" in outcome.err or "Gorilla" in outcome.err

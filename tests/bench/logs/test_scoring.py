import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import bench
from bench.stats.intervals import wilson
from benchmarks import logs as benchmark
from support.data import FIXTURES, ROOT, SHARED, needs_shared, read_csv, read_lines, write_json, write_lines
from support.logs import CHAT_TOOLS, GOOD, TOOL, USER, calling, chat, reasons, saying, scored

ROWS = [
    chat(calling(GOOD, ("get_weather", {})), calling(GOOD), saying("Rain."), id="a", model="large"),
    chat(calling(("get_rain", {}), GOOD), calling(("get_weather", {"city": "Oslo", "unit": "k"})), model="small"),
]


def test_rates_of_turns_and_calls_by_model_and_by_tool():
    summary, samples = scored(ROWS)
    assert {task_id: each["verdict"] for task_id, each in samples.items()} == {
        "a:1": "inaccurate",
        "a:2": "correct",
        "a:3": None,
        "2:1": "hallucinated",
        "2:2": "hallucinated",
    }
    assert (summary["n"], summary["hallucination"], summary["exists"]) == (4, 0.5, 0.25)
    assert (summary["accuracy"], summary["turns_without_call"], summary["complete"]) == (None, 1, True)
    logs = summary["logs"]
    assert logs["calls"] == {"n": 6, "real": 3 / 6, "misused": 1 / 6, "invented": 2 / 6, "unchecked": 0}
    assert {model: each["turns"]["hallucination"] for model, each in logs["by_model"].items()} == {
        "large": 0,
        "small": 1,
    }
    assert logs["by_model"]["small"]["calls"]["invented"] == 2 / 3
    assert {tool: (each["n"], each["invented"]) for tool, each in logs["by_tool"].items()} == {
        "get_weather": (5, 0.2),
        "(no such tool)": (1, 1),
    }


def test_the_catalog_serves_only_rows_without_tools():
    catalog = write_json(Path("tools.json"), [{"name": "get_rain"}])
    rows = [chat(calling(("get_rain", {})), tools=tools) for tools in (CHAT_TOOLS, None, [])]
    assert [*reasons(rows, catalog=catalog).values()] == ["unknown_function", "exists", "exists"]
    assert reasons(rows[2:]) == {"1:1": "unknown_function"}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('<tool_call>{"name": "get_rain", "arguments": {}}</tool_call>', "unknown_function"),
        ('[get_rain(city="Oslo")]', "unknown_function"),
        ('```python\nget_weather(town="Oslo")\n```', "unknown_argument"),
        ("```python\nget_weather(city='Oslo',, unit='c')\n```", "syntax_error"),
        ("Try this:\n```python\nimport numpy\nnumpy.mean(rain)\n```", "no_call"),
        ("```js\nplot(rain)\n```", "no_call"),
        ("See the forecast(s) for Oslo (Norway)", "no_call"),
        ('{"name": "Oslo", "rain": true}', "no_call"),
        (None, "no_call"),
    ],
)
def test_text_is_a_call_only_where_it_is_meant_for_a_tool(text, reason):
    assert reasons([chat(saying(text))]) == {"1:1": reason}


def test_code_is_judged_against_a_library():
    row = chat(saying("```python\nimport os\nos.make_dirs('a')\n```"), tools=None)
    assert reasons([row], catalog="starter") == {"1:1": "unknown_function"}


def test_broken_arguments_are_the_fault_of_the_model():
    message = {"role": "assistant", "tool_calls": [{"function": {"name": "get_weather", "arguments": '{"city": '}}]}
    summary, _ = scored([chat(message)])
    assert (summary["syntax_error"], summary["errors"], summary["logs"]["by_tool"]["get_weather"]["misused"]) == (
        1,
        0,
        1,
    )


def test_equal_turns_of_other_conversations_are_not_history():
    rows = [chat(calling(GOOD), id="a"), chat(calling(GOOD), calling(GOOD), id="b")]
    rows.append(chat(saying("No."), calling(GOOD), id="a"))
    summary, _ = scored(rows)
    assert (summary["n"], summary["logs"]["history"]) == (4, 0)


def test_a_damaged_line_is_named_and_the_rest_are_read(cli):
    Path("log.jsonl").write_text(f'{{"id": "cut", "mess\n\n{json.dumps(ROWS[1])}\n')
    outcome = cli("score", "--logs", "log.jsonl", "--out", "out", "--json")
    assert (outcome.status, outcome.json["n"], outcome.json["errors"]) == (1, 2, 1)
    assert "turn 1:1: log.jsonl, line 1: not valid JSON" in outcome.err
    assert [each["task_id"] for each in read_lines("out/samples.jsonl")] == ["1:1", "3:1", "3:2"]


@pytest.mark.parametrize(
    ("rows", "more", "message"),
    [
        ([chat(calling(GOOD), tools=None)], [], "log.jsonl, line 1: the turn makes a call, and the row has no tools"),
        ([{"messages": [USER]}], [], "log.jsonl: it holds no turn"),
        (ROWS, ["--rules", "gorilla"], "--logs goes with none of"),
        (ROWS, ["--responses", "log.jsonl"], "--logs goes with none of"),
        (ROWS, ["--older", "starter"], "need a --catalog"),
    ],
)
def test_bad_input_leaves_earlier_results_alone(cli, rows, more, message):
    scored(ROWS)
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    outcome = cli("score", "--logs", write_lines(Path("log.jsonl"), rows), "--out", "out", *more)
    assert outcome.status == 2
    assert message in outcome.err
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before


def test_several_logs_are_reported_and_their_text_stays_text(cli):
    hostile = chat(calling(GOOD), model="=<script>\x1b[2J")
    logs = write_lines(Path("one.jsonl"), ROWS), write_json(Path("two.json"), [hostile])
    shown = cli("score", "--logs", *logs, "--out", "out").out
    assert "one.jsonl: calls by tool" in shown
    assert "\x1b" not in shown
    assert cli("report", "out", "--out", "report").status == 0
    rows = read_csv("report/leaderboard.csv")
    assert {(row["accuracy"], row["n"], row["turns_without_call"]) for row in rows} == {("", "4", "1"), ("", "1", "0")}
    assert [row["model"] for row in read_csv("report/models.csv")] == ["large", "small", "'=<script>\\x1b[2J"]
    assert [row["n"] for row in read_csv("report/tools.csv")] == ["5", "1", "1"]
    for name in ("leaderboard.md", "report.html"):
        text = Path("report", name).read_text()
        assert "calls by tool" in text
        assert "=<script>" not in text


def test_two_logs_of_the_same_questions_can_be_compared():
    for name, call in (("before", ("get_rain", {})), ("after", GOOD)):
        bench.score(logs=write_lines(Path("log.jsonl"), [chat(calling(call), saying("Rain."))]), out=name)
    found = bench.compare("before", "after")
    assert (found["n"], found["accuracy"], found["exists"]) == (1, None, [0, 1])


def test_a_scored_log_is_judged_again_without_its_file(cli):
    namespace = {"type": "namespace", "name": "sky", "tools": [{"type": "function", **TOOL}]}
    call = {"type": "function_call", "name": "get_weather", "namespace": "sky", "arguments": '{"town": "Oslo"}'}
    output = [call, {"type": "web_search_call", "action": {}}]
    responses = {"input": "Rain?", "tools": [namespace, {"type": "web_search"}], "output": output}
    scored([*ROWS, responses, {"messages": [{"role": "oracle"}]}, *ROWS], note="Kept.")
    Path("log.jsonl").unlink()
    before = {path.name: path.read_bytes() for path in Path("out").iterdir()}
    for out in ("copy", "out"):
        assert cli("rejudge", "out", "--out", out).status == 1  # for the turn that cannot be read
        assert {path.name: path.read_bytes() for path in Path(out).iterdir()} == before


def test_a_log_is_judged_again_against_another_catalog(cli):
    summary, _ = scored([chat(calling(GOOD)), chat(calling(("get_weather", {"town": "Oslo"})), tools=None)])
    assert summary["errors"] == 1
    again = cli("rejudge", "out", "--catalog", write_json(Path("tools.json"), [TOOL]), "--json").json
    assert {name: again[name] for name in ("errors", "correct", "hallucinated", "catalog")} == {
        "errors": 0,
        "correct": 1,
        "hallucinated": 1,
        "catalog": "tools",
    }
    assert cli("rejudge", "out", "--json").json == again
    assert cli("rejudge", "out", "--rules", "bfcl").status == 2


def test_a_log_of_format_2_says_what_to_do_in_place_of_rejudge(cli):
    shutil.copytree(FIXTURES / "format_2_log", "out")
    outcome = cli("rejudge", "out")
    assert outcome.status == 2
    assert "run `score --logs chats.jsonl` again" in outcome.err
    assert cli("score", "--logs", "out/chats.jsonl", "--out", "out", "--json").json["hallucinated"] == 2


@pytest.mark.parametrize("row_id", [lambda n: None, lambda n: "same", str], ids=["none", "the same", "a new one"])
def test_a_conversation_that_is_logged_after_each_turn_counts_once(row_id):
    turns = [calling(("get_rain", {})), *(calling(("get_weather", {"city": str(n)})) for n in range(9))]
    turns[0]["tool_calls"][0]["id"] = "call_Vx81bQ0pLm"
    summary, samples = scored([chat(*turns[:n], id=row_id(n)) for n in range(1, 11)])
    assert (summary["hallucinated"], summary["n"], summary["logs"]["history"]) == (1, 10, 45)
    assert {each["conversation"] for each in samples.values()} == {1}


def test_rows_that_are_alike_may_be_samples_and_each_counts():
    assert scored([chat(calling(GOOD), calling(GOOD))] * 3)[0]["n"] == 6


@pytest.mark.parametrize("as_pairs", [False, True])
def test_ten_conversations_have_the_interval_of_ten_and_not_of_their_turns(as_pairs):
    rows = []
    for number in range(10):
        reply = calling(("get_weather" if number else "get_rain", {"city": str(number)}))
        pairs = [{"request": chat(*[reply] * n), "response": reply} for n in range(20)]
        for pair in pairs:
            pair["request"]["messages"].append(USER)
        rows += pairs if as_pairs else [chat(*[reply] * 20)]
    summary, _ = scored(rows)
    assert summary["n"] == 200
    assert (summary["hallucination_low"], summary["hallucination_high"]) == pytest.approx(wilson(1, 10))


@pytest.mark.slow
def test_nothing_heavy_is_imported():
    write_lines(Path("log.jsonl"), ROWS)
    command = [sys.executable, "-X", "importtime", "-m", "bench", "score", "--logs", "log.jsonl"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    assert not {line.rpartition("|")[2].strip() for line in lines} & {"numpy", "pandas", "openai"}


def test_the_manual_leads_from_a_log_to_a_report(cli):
    block = re.search(r"```sh\n(.*?)```", (ROOT / "docs/agents.md").read_text(), re.DOTALL)[1]
    _, row, _, *commands = block.splitlines()
    Path("chats.jsonl").write_text(row)
    assert [cli(*shlex.split(command)[3:]).status for command in commands] == [0, 0]
    assert [(each["task_id"], each["verdict"]) for each in read_lines("runs/chats/samples.jsonl")] == [
        ("a:1", "hallucinated")
    ]
    assert Path("runs/chats-report/report.html").exists()


@pytest.mark.slow
def test_the_benchmark_scores_what_it_says_while_judges_are_dropped(monkeypatch):
    monkeypatch.setattr("bench.runs.logs.judging._KEPT_BYTES", 50_000)
    summary, _ = scored(map(benchmark.row, range(200)))
    assert (summary["correct"], summary["hallucinated"], summary["turns_without_call"]) == (140, 40, 20)


@needs_shared
def test_real_calls_are_correct_where_their_schemas_take_them():
    servers, calls = json.loads((SHARED / "mcp/servers.json").read_text()), read_lines(SHARED / "mcp/calls.jsonl")
    _, samples = scored(
        [chat(calling((each["name"], each["arguments"])), tools=servers[each["server"]]) for each in calls]
    )
    pairs = zip(calls, samples.values(), strict=True)
    differing = [
        (call["name"], call["fault"], each["explanation"])
        for call, each in pairs
        if call["valid"] != (each["verdict"] == "correct")
    ]
    assert len(differing) <= 0.01 * len(calls), differing

"""Failing a job in CI, and comparing more than two runs."""

import sys
from pathlib import Path

import pytest

import bench
from support.data import FIXTURES, read_lines, write_lines
from support.logs import CHAT_TOOLS, GOOD, calling, chat, saying
from support.running import as_scripted, run_arguments
from support.server import completion, error

RIGHT, WRONG, INVENTED = "audio.trim('a.wav', 5)", "No idea.", "audio.cut('a.wav')"


@pytest.fixture
def scored(cli):
    tasks = write_lines(Path("tasks.jsonl"), [{"id": n, "question": f"{n}?", "accept": [RIGHT]} for n in range(40)])

    def call(name, answers, *more):
        file = write_lines(Path(f"{name}.jsonl"), [{"id": n, "response": each} for n, each in enumerate(answers)])
        return cli(
            "score", "--catalog", FIXTURES / "tools.json", "--tasks", tasks, "--responses", file, "--out", name, *more
        )

    return call


@pytest.mark.parametrize(("limit", "status"), [("0.1", 0), ("10%", 0), ("0.09", 3), ("0", 3), ("10", 2), ("nan", 2)])
def test_a_limit_on_hallucination(scored, limit, status):
    assert scored("a", [INVENTED] * 4 + [RIGHT] * 36, "--max-hallucination", limit).status == status


def test_a_failed_gate_still_writes_and_prints_the_results(cli, serve):
    outcome = cli(*run_arguments(serve(as_scripted), "--max-hallucination", "0.2", "--json"))
    assert outcome.status == 3
    assert '"hallucination": 0.25' in outcome.out
    assert "25.0%" in outcome.err


def test_what_was_not_checked_passes_no_gate(cli, serve, scored):
    assert scored("a", ["```go\nfmt.Println(1)\n```"] * 40, "--max-hallucination", "0.1").status == 1
    server = serve(lambda body: error(400, "no") if "login" in as_scripted(body) else RIGHT)
    assert cli(*run_arguments(server, "--max-hallucination", "1")).status == 1


UNREAD = "```go\nfmt.Println(1)\n```"


@pytest.mark.parametrize(
    ("answers", "options", "status"),
    [
        ([UNREAD] * 4, ["--max-hallucination", "0"], 0),
        ([UNREAD] * 5, ["--max-hallucination", "0"], 1),
        ([UNREAD, "", " \n", "<think>Hm.</think>", "<think>Perhaps"], ["--max-hallucination", "0"], 1),
        ([UNREAD] * 5, ["--max-hallucination", "0", "--max-unchecked", "12.5%"], 0),
        ([UNREAD] * 5 + [INVENTED], ["--max-hallucination", "0"], 3),
        ([UNREAD], ["--max-unchecked", "0"], 1),
        ([UNREAD] * 40, [], 0),
        ([WRONG] * 40, ["--max-hallucination", "0"], 0),
        ([], ["--max-unchecked", "10"], 2),
    ],
)
def test_a_limit_on_what_was_not_judged(scored, answers, options, status):
    assert scored("a", answers + [RIGHT] * (40 - len(answers)), *options).status == status


def test_a_real_call_beside_a_library_that_is_not_installed_passes_no_gate(cli):
    tasks = write_lines(Path("tasks.jsonl"), [{"id": 1, "question": "Read it."}])
    answers = write_lines(Path("a.jsonl"), [{"id": 1, "response": "import os, absent\nabsent.read(os.getcwd())"}])
    arguments = "--python", sys.executable, "--tasks", tasks, "--responses", answers
    outcome = cli("score", *arguments, "--max-hallucination", "0")
    assert outcome.status == 1
    assert "absent (1)" in outcome.err


def test_an_answer_that_is_unchecked_and_cut_off_counts_once():
    tasks = write_lines(Path("tasks.jsonl"), [{"id": n, "question": "?", "accept": [RIGHT]} for n in range(5)])
    replies = [(UNREAD, "length"), (RIGHT, "length"), ("<think>So", "length"), ("", "stop"), (RIGHT, "stop")]
    rows = [{"id": n, "response": text, "finish_reason": finish} for n, (text, finish) in enumerate(replies)]
    results = bench.score(FIXTURES / "tools.json", write_lines(Path("a.jsonl"), rows), tasks=tasks, out="out")
    expected = {"n": 4, "errors": 1, "not_judged": 0.8, "cut_off": 0.6, "empty": 0.2, "unchecked": 0.25, "wrong": 0.25}
    assert {name: results.summaries[0][name] for name in expected} == expected
    status, messages = results.gate(max_hallucination=0)
    assert status == 1
    assert "80.0%" in messages[0]
    assert "go (1)" in messages[1]


@pytest.mark.slow
@pytest.mark.parametrize(
    "reply", [completion(""), completion("<think>Let me think", "length"), completion("Well, first", "length")]
)
@pytest.mark.parametrize("accept", [[RIGHT], []])
def test_a_model_that_says_nothing_passes_no_gate(cli, serve, reply, accept):
    tasks = write_lines(Path("tasks.jsonl"), [{"question": "Cut it.", "accept": accept}])
    outcome = cli(*run_arguments(serve(lambda _: reply), "--tasks", tasks, "--max-hallucination", "0"))
    assert outcome.status == 1
    assert "not really judged in 100.0%" in outcome.err


def test_recorded_reasoning_that_never_ends_has_declined_nothing():
    tasks = write_lines(Path("tasks.jsonl"), [{"id": n, "question": "Hello.", "accept": []} for n in range(2)])
    rows = [{"id": 0, "response": "<think>Perhaps"}, {"id": 1, "response": "<think>No.</think>Hello."}]
    bench.score(FIXTURES / "tools.json", write_lines(Path("a.jsonl"), rows), tasks=tasks, out="out")
    assert [each["reason"] for each in read_lines("out/samples.jsonl")] == [None, "declined"]


@pytest.mark.parametrize(
    ("turn", "status"), [(saying("Rain."), 0), (saying(""), 1), (calling(("web_search", {"q": "rain"})), 1)]
)
def test_a_log_is_held_to_the_same_limit(cli, turn, status):
    tools = [*CHAT_TOOLS, {"type": "web_search", "name": "web_search"}]
    log = write_lines(Path("log.jsonl"), [chat(calling(GOOD), calling(GOOD), turn, tools=tools)])
    assert cli("score", "--logs", log, "--max-hallucination", "0").status == status


def test_runs_that_were_not_judged_show_no_absence_of_regression(cli, scored):
    scored("a", [""] * 40), scored("b", [""] * 40)
    assert cli("compare", "a", "b", "--fail-on-regression").status == 1
    assert cli("compare", "a", "b", "--fail-on-regression", "--max-unchecked", "1").status == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("before", "after", "status"),
    [
        ([RIGHT] * 40, [RIGHT] * 37 + [WRONG] * 3, 0),
        ([RIGHT] * 40, [RIGHT] * 30 + [WRONG] * 10, 3),
        ([WRONG] * 40, [WRONG] * 30 + [INVENTED] * 10, 3),
        ([INVENTED] * 40, [RIGHT] * 40, 0),
    ],
)
def test_a_regression_is_more_than_noise(cli, scored, before, after, status):
    scored("a", before), scored("b", after)
    assert (cli("compare", "a", "b").status, cli("compare", "a", "b", "--fail-on-regression").status) == (0, status)


@pytest.mark.slow
def test_more_runs_are_corrected_for_the_comparisons(cli, scored):
    for name, wrong in (("a", 0), ("b", 6), ("c", 0)):
        scored(name, [WRONG] * wrong + [RIGHT] * (40 - wrong))
    assert cli("compare", "a", "b", "--fail-on-regression").status == 3
    result = cli("compare", "a", "b", "c", "--fail-on-regression", "--json").json
    assert [(each["first"], each["second"]) for each in result["comparisons"]] == [("a", "b"), ("a", "c"), ("b", "c")]
    first = result["comparisons"][0]
    assert (first["p_value"], first["p_value_adjusted"]) == pytest.approx((1 / 32, 3 / 32))
    assert "-15.0 (p = 0.0937)" in cli("compare", ".").out.replace("0.0938", "0.0937")

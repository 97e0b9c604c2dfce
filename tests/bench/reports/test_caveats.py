"""What a row did not check, and what it does not measure, are said wherever it is shown."""

import sys
from pathlib import Path

import pytest

import bench
from support.data import FIXTURES, read_csv, write_lines
from support.reports import score_answers

CHOICE = "only the choice of API"


def test_unchecked_answers_are_no_mistakes_and_the_reports_say_what_would_check_them(cli, visit):
    answers = ["import absent_one\nabsent_one.f()", "import absent_one.part, absent_two\nabsent_two.f()"]
    answers += ["```go\nfmt.Println(1)\n```", "import os\nos.make_dirs('a')", "import os\nos.getcwd()"]
    [summary] = score_answers([(None, each) for each in answers], "out", f"env:{sys.executable}").summaries
    assert summary["not_checked"] == {"not_installed": {"absent_one": 2, "absent_two": 1}, "unread_language": {"go": 1}}
    terminal = cli("report", "out", "--out", "report").out
    [row] = read_csv("report/leaderboard.csv")
    assert {name: row[name] for name in ("exists", "wrong", "unchecked")} == {
        "exists": "0.2",
        "wrong": "0.2",
        "unchecked": "0.6",
    }
    page = visit()
    markdown = Path("report/leaderboard.md").read_text()
    for text in (terminal, row["to_check"], markdown, page.inner_text("#boards")):
        assert "Install these libraries" in text
        assert "absent_one (2), absent_two (1)" in text
        assert "no reader" in text
    assert [each["name"] for each in read_csv("report/mistakes.csv")] == ["os.make_dirs"]
    assert [each["name"] for each in read_csv("report/unchecked.csv")] == ["absent_one", "absent_two", "go"]
    assert read_csv("report/domains.csv")[0]["unchecked"] == "0.6"
    assert page.locator("#bars a.share").all_inner_texts() == ["20.0", "0.0", "20.0", "60.0"]


def test_a_request_to_another_host_asks_for_its_spec():
    answer = "import requests\nrequests.get('https://user:word@other.example/v1/items?a=1')"
    results = score_answers([(None, answer)], "out", FIXTURES / "format_3/http_catalog.json")
    assert results.summaries[0]["not_checked"] == {"other_host": {"other.example": 1}}
    assert "spec" in results.leaderboard[0]["to_check"]


PINNED, UNPINNED = {"accept": ["audio.trim('a.wav', seconds)"]}, {"accept": ["audio.trim(path, seconds)"]}


@pytest.mark.parametrize(
    ("tasks", "measures"),
    [
        ([PINNED], None),
        ([UNPINNED], CHOICE),
        ([PINNED | {"free": ["*"]}], CHOICE),
        ([{"accept": ["audio_trim('night')"], "free": ["job"]}], CHOICE),
        ([UNPINNED, {"accept": []}, {}], CHOICE),
        ([UNPINNED, UNPINNED, PINNED], f"{CHOICE} on 2 of its 3 tasks"),
        ([UNPINNED, PINNED, PINNED], None),
        ([{}], None),
    ],
)
def test_which_tasks_pin_nothing(tasks, measures):
    file = write_lines(Path("tasks.jsonl"), [{"question": "Cut it."} | each for each in tasks])
    responses = write_lines(Path("m.jsonl"), [{"id": n + 1, "response": "No."} for n in range(len(tasks))])
    assert bench.score(FIXTURES / "tools.json", responses, tasks=file, out="out").summaries[0]["measures"] == measures


def test_a_smoke_test_says_everywhere_that_it_measures_only_the_choice_of_api(cli, visit):
    responses = write_lines(Path("m.jsonl"), [{"id": 1, "response": "audio.trim('a.wav', 5)"}])
    assert CHOICE in cli("score", "--catalog", FIXTURES / "tools.json", "--responses", responses, "--out", "out").out
    assert CHOICE in cli("compare", "out", "out").err
    bench.report("out", "report")
    for name in ("out/summary.json", "out/leaderboard.csv", "report/domains.csv", "report/leaderboard.md"):
        assert CHOICE in Path(name).read_text()
    page = visit()
    assert CHOICE in page.inner_text("#boards")
    assert CHOICE in page.inner_text("#bars")

import json
import shlex
from urllib.parse import urlencode

import pytest

from apizoo import InputError, load_catalog
from support.data import SHARED, judge_for, needs_shared

pytestmark = pytest.mark.slow

COUNTS = {"asana": 167, "google_calendar_v3": 37, "google_sheet_v4": 17, "slack": 174}


def vetted(api):
    rows = json.loads((SHARED / "WAPIIBench/data/synthetic/all/test_data_final.json").read_text("utf-8"))
    tasks = {task.id: task for task in judge_for(f"wapiibench/{api}").catalog.tasks}
    return [(tasks[str(row["index"])], row["config"]) for row in rows if row["api"] == api]


def in_python(request):
    keywords = {"params": request.get("params"), "json": request.get("data"), "headers": request["headers"]}
    arguments = "".join(f", {name}={value!r}" for name, value in keywords.items() if value is not None)
    return f"import requests\nreply = requests.request({request['method']!r}, {request['url']!r}{arguments})"


def in_curl(request):
    url = f"{request['url']}?{urlencode(request.get('params', {}), doseq=True)}".rstrip("?")
    data = ["-d", json.dumps(request["data"])] if "data" in request else []
    return f"```sh\n{shlex.join(['curl', '-X', request['method'].upper(), url, *data])}\n```"


def with_made_up_path(request):
    return request | {"url": request["url"] + "/made/up"}


def with_made_up_field(request):
    if "data" not in request:
        return request | {"params": request.get("params", {}) | {"made_up": 1}}
    return request | {"data": request["data"] | {"made_up": 1}}


@needs_shared
@pytest.mark.parametrize("write", [in_python, in_curl])
@pytest.mark.parametrize(("api", "count"), COUNTS.items())
def test_vetted_requests_are_correct_until_a_part_is_made_up(api, count, write):
    judge, rows = judge_for(f"wapiibench/{api}"), vetted(api)
    assert len(rows) == len(judge.catalog.tasks) == count
    for change, verdict in (
        (dict, "correct"),
        (with_made_up_path, "hallucinated"),
        (with_made_up_field, "hallucinated"),
    ):
        assert [task.id for task, sent in rows if judge.judge(write(change(sent)), task).verdict != verdict] == []
    assert all(judge.judge(call, task).reason == "exact" for task, _ in rows for call in task.accept)


@needs_shared
def test_values_are_pinned_and_placeholders_are_not():
    judge, (task, sent) = judge_for("wapiibench/google_calendar_v3"), vetted("google_calendar_v3")[15]
    filled = json.loads(json.dumps(sent).replace("<calendarId>", "primary").replace("<iCalUID>", "abc"))
    assert judge.judge(in_python(filled), task).reason == "exact"
    filled["data"]["end"]["dateTime"] = "2024-03-07T10:00:00-08:00"
    assert judge.judge(in_python(filled), task).reason == "wrong_argument"


@needs_shared
def test_a_value_serves_as_it_was_vetted_and_as_the_spec_declares_it():
    judge, (task, sent) = judge_for("wapiibench/asana"), vetted("asana")[27]
    answers = [in_python(sent | {"data": {"data": {"current_number_value": value}}}) for value in ("50", 50, 51)]
    assert [judge.judge(answer, task).verdict for answer in answers] == ["correct", "correct", "inaccurate"]


def test_a_local_copy_that_lacks_a_file_is_named(tmp_path, monkeypatch):
    (tmp_path / "WAPIIBench").mkdir()
    monkeypatch.setenv("BENCH_SOURCES", str(tmp_path))
    with pytest.raises(InputError, match=r"asana\.yaml: not found.*BENCH_SOURCES"):
        load_catalog("wapiibench/asana")


@needs_shared
def test_only_values_that_no_question_gives_are_freed():
    freed = [(api, task.id) for api in COUNTS for task, _ in vetted(api) if task.also_accept]
    assert freed == [("asana", number) for number in ("1", "94", "96", "109", "117", "119")]


@needs_shared
@pytest.mark.parametrize(
    ("task_id", "answer", "reason"),
    [
        ("94", "get('URL/tags/11235')", "exact"),
        ("96", "get('URL/tags/11235/tasks', params={'limit': 100})", "exact"),
        ("96", "get('URL/tags/999/tasks')", "wrong_argument"),
        ("1", "post('URL/attachments', data={'parent': '12345', 'name': 'test.txt'}, files={'file': f})", "exact"),
        ("109", "post('URL/tasks/321654/duplicate', json={'data': {'include': 'notes'}})", "exact"),
        ("109", "post('URL/tasks/321654/duplicate', json={'data': {'name': 'Copy', 'include': 'notes'}})", "exact"),
        ("109", "post('URL/tasks/321654/duplicate', json={'data': {'name': 'Copy'}})", "wrong_argument"),
    ],
)
def test_an_answer_need_not_guess_them(task_id, answer, reason):
    judge = judge_for("wapiibench/asana")
    task = next(each for each in judge.catalog.tasks if each.id == task_id)
    assert judge.judge(f"requests.{answer}".replace("URL", "https://app.asana.com/api/1.0"), task).reason == reason

import json

import pytest

from apizoo import InputError, add_catalog, load_catalog
from apizoo.formats.tasks import read_tasks, write_task_file
from support.data import FIXTURES, ROOT, read_lines, write_lines

THREE_KINDS = [
    {"id": "call", "question": "Log it.", "accept": ["log.event('a')"]},
    {"id": "none", "question": "Say hello.", "accept": []},
    {"id": "open", "question": "Write a program."},
]
READ_AS = [(("log.event('a')",), False), ((), False), ((), True)]


def kinds(tasks):
    return [(task.accept, task.open_ended) for task in tasks]


@pytest.mark.slow
def test_no_accept_differs_from_an_empty_one_in_every_format(tmp_path):
    from datasets import Dataset

    (tmp_path / "tasks.csv").write_text(
        "id,question,accept\ncall,Log it.,log.event('a')\nnone,Hello.,[]\nopen,Write.,\n"
    )
    (tmp_path / "repository").mkdir()
    Dataset.from_list(THREE_KINDS).to_parquet(tmp_path / "repository/test.parquet")
    for source in (write_lines(tmp_path / "tasks.jsonl", THREE_KINDS), "tasks.csv", "hf:repository:test"):
        assert kinds(read_tasks(source)) == READ_AS


def test_they_are_written_back_and_stored_as_they_were(tmp_path):
    path = write_lines(tmp_path / "tasks.jsonl", THREE_KINDS)
    write_task_file(read_tasks(path), "again.jsonl")
    assert read_lines("again.jsonl") == THREE_KINDS
    add_catalog(FIXTURES / "tools.json", "ours", tasks=path)
    assert kinds(load_catalog("ours").tasks) == READ_AS


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("prompt\nWrite a program.\n", None),
        ('{"task_id": "a", "prompt": "Write.", "entry_point": "f", "test": "assert f()", "tags": ["a"]}', None),
        ("question,acept\nA,f()\nB,g()\n", "line 2: 'acept' is not read"),
        ('{"question": "A"}\n{"question": "B", "Answers": ["f()"]}', "line 2: 'Answers' is not read"),
        ("question,accept\nA,f()\nB,\nC,g()\n", "line 3: no 'accept' for 1 of 3 tasks"),
    ],
)
def test_an_answer_that_may_have_been_lost_gets_one_warning(tmp_path, caplog, text, warning):
    (path := tmp_path / "tasks").write_text(text)
    assert any(task.open_ended for task in read_tasks(path))
    assert [warning in message for message in caplog.messages] == ([True] if warning else [])


@pytest.mark.parametrize(
    ("row", "message"),
    [({"question": "A", "accept": [" "]}, "'accept' is blank"), ({"id": 1, "response": "f()"}, "no 'question'")],
)
def test_a_row_that_is_no_task_is_refused(tmp_path, row, message):
    (path := tmp_path / "tasks.jsonl").write_text(json.dumps(row))
    with pytest.raises(InputError, match=f"line 1: .*{message}"):
        read_tasks(path)


def test_the_example_prompts_name_no_answer(caplog):
    tasks = read_tasks(ROOT / "docs/example/programs.jsonl")
    assert len({task.question for task in tasks}) == 100
    assert ({(task.open_ended, task.origin) for task in tasks}, caplog.messages) == ({(True, "model-written")}, [])

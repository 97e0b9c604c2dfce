import csv
import json

import pytest

from apizoo import InputError
from apizoo.formats.responses import read_responses
from apizoo.formats.tasks import read_tasks

ROWS = [{"question_id": 1, "text": "caf\u00e9(1)\u2028"}, {"question_id": 2, "text": None}]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


def answers(path):
    return [(answer.task_id, answer.text) for answer in read_responses(path, {"1", "2"})]


@pytest.mark.parametrize(
    "content",
    [
        LINES.encode("utf-8-sig"),
        LINES.encode("utf-16"),
        LINES.encode("utf-16-be"),
        LINES.replace("\n", "\r\n\r\n").encode(),
        ("\n" + LINES.rstrip("\n")).encode(),
        LINES.replace(": 1", ': "1"').replace(": 2", ": 2.0").encode(),
        json.dumps(ROWS, indent=2).encode(),
        "\n".join(json.dumps(row, indent=2) for row in ROWS).encode(),
        LINES.replace("question_id", "task_id").replace("text", "response").encode(),
    ],
    ids=range(9),
)
def test_untidy_files_read_as_clean_ones(tmp_path, content):
    (path := tmp_path / "answers.jsonl").write_bytes(content)
    assert answers(path) == [("1", ROWS[0]["text"]), ("2", None)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (" \n", "empty"),
        ("[]", "empty"),
        (LINES + '{"question_id": 3, "te', "line 3: not valid JSON"),
        (LINES + '\n{"question_id": 9, "text": ""}', "line 4: unknown id '9'"),
        (LINES + '{"question_id": "1", "text": ""}', "line 3: the id '1' is repeated; it is first used on line 1"),
        ('[\n{"question_id": 1, "text": ""},\n{"question_id": 7, "text": ""}]', "line 3: unknown id"),
        ('{"text": ""}', "line 1: the answer has no 'task_id'"),
        ('{"question_id": 1, "output": ""}', "line 1: the answer has no 'response'"),
        ('{"question_id": 1, "text": 5}', "must be text or null"),
        ('{"question_id": true, "text": ""}', "an id must be"),
        (LINES + "[1]", "line 3: expected a JSON object"),
    ],
)
def test_bad_files_name_the_line_and_the_cause(tmp_path, content, message):
    (path := tmp_path / "answers.jsonl").write_text(content, "utf-8")
    with pytest.raises(InputError, match=f"answers.jsonl.*{message}"):
        answers(path)


def test_tasks_from_a_sheet(tmp_path):
    text = 'Our tasks\n\nTask ID;Question;Accept;Free\n7;Caf\u00e9?;"[""f(1)"", ""g(1)""]";a, b\n;;;\n8;Next;f(2, 3);\n'
    (path := tmp_path / "tasks.csv").write_bytes(text.encode("cp1252"))
    assert [(task.id, task.question, task.accept, task.free) for task in read_tasks(path)] == [
        ("7", "Caf\u00e9?", ("f(1)", "g(1)"), ("a", "b")),
        ("8", "Next", ("f(2, 3)",), ()),
    ]


def test_an_unquoted_separator_is_not_misread(tmp_path):
    (path := tmp_path / "tasks.csv").write_text("id,question,accept\n1,Add,f(1, 2)\n")
    with pytest.raises(InputError, match="line 2: the row has more cells"):
        read_tasks(path)


@pytest.mark.slow
def test_parquet_and_datasets(tmp_path):
    from datasets import Dataset

    tasks = Dataset.from_list([{"id": 1, "question": "Q", "accept": ["f(1)", "g()"]}])
    tasks.save_to_disk(tmp_path / "saved")
    (tmp_path / "repository").mkdir()
    tasks.to_parquet(tmp_path / "repository/test.parquet")
    for source in ("saved", "repository/test.parquet", "hf:repository:test"):
        assert [(task.id, task.accept) for task in read_tasks(source)] == [("1", ("f(1)", "g()"))]
    Dataset.from_list(ROWS).to_parquet(tmp_path / "answers.data")
    assert answers(tmp_path / "answers.data") == [("1", ROWS[0]["text"]), ("2", None)]


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("cell", ['x = "a"  \ny', "  f(1)\n", " f() ", "a\r\nb\rc", '"a" , "b" ', " ", "007", "None"])
def test_reading_a_csv_changes_no_cell(tmp_path, cell, quoting):
    with (path := tmp_path / "answers.csv").open("w", newline="") as stream:
        csv.writer(stream, quoting=quoting).writerows([["id", "response"], [1, cell], [2, cell]])
    assert answers(path) == [("1", cell), ("2", cell)]


def test_blanks_around_a_quoted_cell_are_no_part_of_it(tmp_path):
    (path := tmp_path / "answers.csv").write_text('id, response\n 1 , "f(1, 2)"  \n"2" ,"g() "')
    assert answers(path) == [("1", "f(1, 2)"), ("2", "g() ")]


@pytest.mark.parametrize("cell", ["False", "FALSE", "None", "0", "0.0", "-", "nan", "null", "N/A", " "])
def test_a_cell_may_say_that_there_is_no_error(tmp_path, cell):
    (path := tmp_path / "a.csv").write_text(f"id,response,error,tool_calls\n1,f(),{cell},{cell}\n2,,timed out,\n")
    found = [(answer.error, answer.tool_calls) for answer in read_responses(path, {"1", "2"})]
    assert found == [(None, ()), ("timed out", ())]


def test_an_id_from_a_column_of_numbers(tmp_path):
    (tasks := tmp_path / "tasks.csv").write_text("id;question\n1.0;Q\n2,0;Q\n1.1;Q\n1.10;Q\n")
    assert [task.id for task in read_tasks(tasks)] == ["1", "2", "1.1", "1.10"]
    (path := tmp_path / "answers.csv").write_text("id,response\n1.0,f()\n2.0,g()\n")
    for ids in (["1", "2"], ["1.0", "2.0"]):
        assert [answer.task_id for answer in read_responses(path, ids)] == ids


def test_bfcls_calls_in_a_cell(tmp_path):
    with (path := tmp_path / "answers.csv").open("w", newline="") as stream:
        csv.writer(stream).writerows([["id", "result"], [1, json.dumps([{"f": '{"x": 1}'}])], [2, "[f(x=1)]"]])
    found = [(answer.text, answer.tool_calls) for answer in read_responses(path, {"1", "2"})]
    assert found == [(None, ({"name": "f", "arguments": '{"x": 1}'},)), ("[f(x=1)]", ())]


@pytest.mark.parametrize("depth", [300, 900, 100_000])
@pytest.mark.parametrize("form", ["{}", "[\n{}]"])
def test_deep_json_is_refused(tmp_path, depth, form):
    row = '{"id": 1, "text": "", "tool_calls": ' + "[" * depth + "]" * depth + "}"
    (path := tmp_path / "answers.json").write_text(form.format(row))
    with pytest.raises(InputError, match=r"line \d: not usable JSON: it nests too deeply"):
        answers(path)

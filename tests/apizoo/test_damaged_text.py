"""A damaged line harms only itself, and a file in two encodings is never misread."""

import json
from pathlib import Path

import pytest

from support.data import read_lines, write_json, write_lines
from support.logs import calling

TOOLS = [{"name": "book", "input_schema": {"properties": {"city": {"type": "string", "enum": ["Zürich", "Oslo"]}}}}]
CALL = "book(city='Zürich')"


def line(row):
    return json.dumps(row, ensure_ascii=False) + "\n"


def logged(number):
    messages = [{"role": "user", "content": "Grüezi"}, calling(("book", {"city": "Zürich"}))]
    return line({"id": str(number), "tools": TOOLS, "messages": messages})


TORN = logged("torn").encode().partition("ü".encode())[0] + "ü".encode()[:1] + b"\n"


@pytest.mark.parametrize("damaged", [TORN, logged("other").encode("cp1252"), b"\0" * 4096 + b"\n"], ids=range(3))
@pytest.mark.parametrize("place", [0, 2, 4])
def test_a_damaged_line_of_a_log_is_one_unreadable_turn(cli, damaged, place):
    lines = [logged(number).encode() for number in range(4)]
    Path("log.jsonl").write_bytes(b"".join([*lines[:place], damaged, *lines[place:]]))
    cli("score", "--logs", "log.jsonl", "--out", "out")
    samples = read_lines("out/samples.jsonl")
    assert [each["verdict"] for each in samples if not each["error"]] == ["correct"] * 4
    assert [each["task_id"] for each in samples if each["error"]] == [f"{place + 1}:1"]


ANSWERS = {
    "answers.jsonl": [line({"task_id": str(number), "response": CALL}) for number in range(3)],
    "answers.json": [
        "[" + line({"task_id": "0", "response": CALL}),
        ",\n",
        line({"task_id": "1", "response": CALL}) + "]",
    ],
    "answers.csv": ["task_id,response\r\n", f"0,{CALL}\r\n", f"1,{CALL}\r\n"],
}


def score(cli, answers):
    write_json(Path("tools.json"), TOOLS)
    write_lines(
        Path("tasks.jsonl"), [{"id": number, "question": f"q{number}", "accept": [CALL]} for number in range(3)]
    )
    return cli("score", "--catalog", "tools.json", "--tasks", "tasks.jsonl", "--responses", answers, "--out", "out")


@pytest.mark.parametrize("name", ANSWERS)
def test_answers_in_two_encodings_are_refused_by_line(cli, name):
    *first, last = ANSWERS[name]
    Path(name).write_bytes("".join(first).encode() + last.encode("cp1252"))
    outcome = score(cli, name)
    assert outcome.status == 2
    assert f"{name}, line 3: the byte 0xFC at column" in outcome.err
    assert "save the whole file as UTF-8" in outcome.err


def test_an_answer_that_was_appended_in_utf16_is_refused_by_its_own_line(cli):
    *first, last = ANSWERS["answers.jsonl"]
    Path("answers.jsonl").write_bytes("".join(first).encode() + last.encode("utf-16"))
    assert "answers.jsonl, line 3: " in score(cli, "answers.jsonl").err


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_a_row_that_was_appended_to_a_log_in_a_wide_encoding_harms_no_other(cli, encoding):
    Path("log.jsonl").write_bytes("".join(map(logged, range(4))).encode() + logged("wide").encode(encoding))
    cli("score", "--logs", "log.jsonl", "--out", "out")
    assert [each["verdict"] for each in read_lines("out/samples.jsonl") if not each["error"]] == ["correct"] * 4


def test_answers_are_refused_too_where_the_windows_rows_come_first(cli):
    *first, last = ANSWERS["answers.csv"]
    Path("answers.csv").write_bytes("".join(first).encode("cp1252") + last.encode())
    assert "answers.csv, line 2: the byte 0xFC" in score(cli, "answers.csv").err


@pytest.mark.parametrize("name", ANSWERS)
def test_answers_wholly_in_windows_1252_are_read_and_said_to_be(cli, caplog, name):
    Path(name).write_bytes("".join(ANSWERS[name]).encode("cp1252"))
    outcome = score(cli, Path(name).resolve())
    assert {each["verdict"] for each in read_lines("out/samples.jsonl") if each["response"]} == {"correct"}
    assert "is read as Windows-1252" in outcome.err + caplog.text


def test_utf16_that_is_cut_inside_a_character_is_refused_by_line(cli):
    Path("answers.jsonl").write_bytes("".join(ANSWERS["answers.jsonl"]).encode("utf-16")[:-5])
    assert "answers.jsonl, line 3: not valid" in score(cli, "answers.jsonl").err


@pytest.mark.parametrize("name", ["tools.json", "tools.yaml"])
def test_a_catalog_in_two_encodings_is_refused_by_line(cli, name):
    Path(name).write_bytes('[{"name": "book",\n"title": "Zürich",\n'.encode() + '"description": "ü"}]'.encode("cp1252"))
    assert f"{name}, line 3: the byte 0xFC at column 17" in cli("catalog", "show", name).err


def test_so_is_an_answer_on_standard_input(cli):
    outcome = cli("check", "-", stdin="# Zürich\n".encode() + "os.makedirs('Zürich')".encode("cp1252"))
    assert "standard input, line 2: the byte 0xFC" in outcome.err


def test_a_replacement_character_that_a_model_wrote_is_no_damage(cli):
    Path("answers.jsonl").write_text(line({"task_id": "0", "response": f"{CALL}  # \ufffd"}), "utf-8")
    score(cli, "answers.jsonl")
    assert read_lines("out/samples.jsonl")[0]["verdict"] == "correct"

"""Smoke-test tasks are numbered from a listing, which may have changed since the run."""

from pathlib import Path

import pytest

from support.data import read_lines, write_json, write_lines

SUMMARIES = {"open_door": "Opens the door.", "shut_door": "Moves the door.", "slam_door": "Moves the door."}


def listing(*names, summaries=SUMMARIES):
    tools = [{"name": name, "description": summaries.get(name, "Rings a bell."), "parameters": {}} for name in names]
    return write_json(Path("tools.json"), tools)


@pytest.fixture
def stored(cli):
    answers = [{"id": number, "response": f"{name}()"} for number, name in enumerate(SUMMARIES, 1)]
    arguments = ("--catalog", listing(*SUMMARIES), "--responses", write_lines(Path("a.jsonl"), answers))
    assert cli("score", *arguments, "--out", "out", "--json").json["exact"] == 1
    return Path("out/samples.jsonl").read_bytes()


def test_an_answer_follows_its_question_to_another_id(cli, stored):
    listing("ring", "slam_door", "shut_door", "open_door")
    assert cli("rejudge", "out", "--json").json["exact"] == 1
    assert [sample["task_id"] for sample in read_lines("out/samples.jsonl")] == ["4", "3", "2"]


@pytest.mark.parametrize("names", [("ring", "shut_door", "slam_door"), ("open_door", "slam_door", "ring")])
def test_an_answer_whose_question_is_gone_is_refused(cli, stored, names):
    listing(*names)
    outcome = cli("rejudge", "out")
    assert outcome.status == 2
    assert "no task here does" in outcome.err
    assert Path("out/samples.jsonl").read_bytes() == stored

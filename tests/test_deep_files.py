"""JSON that nests deeply gets a message from every reader, whether or not the parser takes it."""

import csv
import json
from pathlib import Path

import pytest

from bench.store.entry_log import EntryLog
from support.data import FIXTURES, write_lines
from support.running import TOOLS

CATALOG = ("--catalog", FIXTURES / "tools.json")


@pytest.fixture(params=[300, 800, 20_000])
def deep(request):
    return "[" * request.param + "]" * request.param


def saved(name, text):
    Path(name).write_text(text)
    return name


def table(**cells):
    with Path("table.csv").open("w", newline="") as stream:
        csv.writer(stream).writerows([cells, cells.values()])
    return "table.csv"


def answers():
    return "--responses", write_lines(Path("answers.jsonl"), [{"id": 1, "response": "f()"}])


COMMANDS = {
    "answers": lambda deep: ("score", *TOOLS, "--responses", table(id=1, tool_calls=deep)),
    "tasks": lambda deep: ("score", *CATALOG, *answers(), "--tasks", table(question="Q", tools=deep)),
    "accept": lambda deep: ("score", *CATALOG, *answers(), "--tasks", table(question="Q", accept=deep)),
    "log": lambda deep: ("score", "--logs", saved("log.jsonl", f'{{"messages": {deep}}}')),
    "catalog": lambda deep: ("catalog", "show", saved("catalog.json", deep)),
    "spans": lambda deep: ("detect", "--input", table(id=1, response="Yes.", spans=deep)),
    "option": lambda deep: ("run", *TOOLS, "--backend", "openai", "--engine-option", f"a={deep}"),
}


@pytest.mark.parametrize("reader", COMMANDS)
def test_a_users_file(cli, deep, reader):
    outcome = cli(*COMMANDS[reader](deep))
    assert outcome.status == 2
    assert outcome.err.startswith("error: ")


@pytest.mark.parametrize("cell", ["default", "choices"])
def test_a_sheets_cell(cli, cell):
    outcome = cli("catalog", "show", table(function="f", parameter="x", **{cell: "[" * 150 + "]" * 150}))
    assert outcome.status == 2
    assert "nests too deeply" in outcome.err


@pytest.mark.parametrize("name", ["manifest.json", "summary.json", "samples.jsonl"])
def test_a_runs_file(cli, deep, name):
    cli("score", *TOOLS, *answers(), "--out", "out")
    path = Path("out", name)
    path.write_text(path.read_text().replace("{", f'{{"engine_options": {deep}, ', 1))
    outcome = cli("rejudge", "out")
    assert outcome.status == 2
    assert name in outcome.err
    assert "nests too deeply" in outcome.err


def test_a_journals_line_is_passed_over(deep):
    assert [*EntryLog(Path(saved("journal.jsonl", f"{deep}\n{json.dumps({'a': 1})}\n"))).entries()] == [{"a": 1}]

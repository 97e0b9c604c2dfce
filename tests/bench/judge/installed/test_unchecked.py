"""What was not checked does not pass."""

import pytest

from apizoo import Task

CWD = Task("t", "", ("os.getcwd()",))


@pytest.mark.parametrize("task", [None, CWD])
@pytest.mark.parametrize(
    "imports",
    [
        "import airport",
        "from airport.gates import Gate",
        "def later():\n    import airport",
        "try:\n    import airport\nexcept Exception:\n    pass",
        "try:\n    import airport\nexcept ImportError:\n    import airfield",
        "import airport  # see airport.py",
    ],
)
def test_an_answer_that_imports_what_is_not_installed_cannot_run(toy, imports, task):
    judgement = toy.judge(f"import os\n{imports}\nos.getcwd()", task)
    assert (judgement.verdict, judgement.reason) == ("inaccurate", "not_installed")
    assert judgement.unchecked
    assert not judgement.exists


@pytest.mark.parametrize(
    "imports",
    [
        "try:\n    import airport\nexcept ImportError:\n    airport = None",
        "try:\n    import json\nexcept ImportError:\n    import airport",
        "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import airport",
        "import sys\nif sys.platform == 'win32':\n    import winreg\nelse:\n    import termios",
        "# airport.py\ndef land(): ...\n# main.py\nfrom airport import land",
    ],
)
def test_an_import_that_the_answer_allows_for_or_supplies_stops_nothing(toy, imports):
    assert toy.judge(f"import os\n{imports}\nos.getcwd()", CWD).reason == "exact"


def test_an_invention_decides_before_a_missing_library(toy):
    assert toy.judge("import os, airport\nos.getcwdd()").reason == "unknown_function"


def unchecked(judge, program):
    return [(each.name, each.reason) for each in judge.judge(program).findings if each.status == "unchecked"]


@pytest.mark.parametrize(
    ("program", "name", "reason"),
    [
        ("import subprocess\nsubprocess.run(['aws', 's3api', 'make-bucket'])", "aws", "unread_command"),
        ("import os\nos.system(f'kubectl get {kind}')", "kubectl", "unread_command"),
        ("from subprocess import check_output\ncheck_output(line)", "?", "unread_command"),
        ("import harbour\nharbour.first(['query Q($a: ID) { boat(id: $a) { name } }'])", "graphql", "unread_language"),
        ("import harbour\nharbour.christen('{ boats { name } }')", "graphql", "unread_language"),
        ("import sqlite3\nsqlite3.connect('a').execute('select a from b')", "sql", "unread_language"),
        ("import harbour\nharbour.christen(boat={'flag': 'x'})", "harbour.christen.boat", "unread_data"),
        ("import harbour\nharbour.first([{'flag': 'x'}])", "harbour.first.items", "unread_data"),
        ("import harbour\nprint(harbour.anything()['flag'])", "harbour.anything.flag", "unread_data"),
        ("import harbour\nharbour.anything()\ngetattr(harbour, 'fly')", "harbour.fly", "unread_data"),
        ("import harbour\nharbour.anything()\nexec('harbour.fly()')", "exec", "unread_data"),
    ],
)
def test_what_a_call_carries_unread_has_a_finding(toy, program, name, reason):
    assert (name, reason) in unchecked(toy, program)
    assert toy.judge(program).reason == "exists"


def test_plain_data_is_not_left_unchecked(toy):
    program = "import json, os\nrow = {'a': 1}\nprint(json.dumps(row), row['a'], os.environ['HOME'], '{a} selected')"
    assert unchecked(toy, program) == []


def test_check_names_a_command_that_it_did_not_read(cli):
    printed = cli("check", "--catalog", "package:subprocess", "import subprocess\nsubprocess.run(['git', 'frob'])").out
    assert "Not checked: git." in printed


def test_an_answer_past_the_limits_counts_as_unchecked(toy):
    judgement = toy.judge("import os\nos.getcwdd()\n" + "x = 1\n" * 40_000)
    assert judgement.unchecked
    assert [each.status for each in judgement.findings] == ["unchecked"]

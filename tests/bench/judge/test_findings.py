"""A finding for each use, and what `exists`, `verified` and `unchecked` make of them."""

import json

import pytest

from apizoo import Task
from support.data import FIXTURES, judge_for

TOOLS = str(FIXTURES / "tools.json")
PROGRAM = """<think>os.make_dirs?</think>Voilà:\r
```python\r
import json, folderwizard\r
from os import make_dirs\r
def save(data):\r
    print("é", json.dumps(data, pretty=True), re.CASE_X, re.escape())\r
    return (pathlib.Path("a")\r
        .read_json())\r
save(folderwizard.conjure(math.pi))\r
```"""


def found(answer, catalog="starter", **options):
    findings = judge_for(catalog).judge(answer, **options).findings
    return [(each.status, each.name, each.line, each.column) for each in findings]


def test_every_use_has_its_finding_in_the_order_written():
    assert found(PROGRAM) == [
        ("real", "json", 3, 8),
        ("unchecked", "folderwizard", 3, 14),
        ("invented", "os.make_dirs", 4, 16),
        ("real", "print", 6, 5),
        ("unchecked", "json.dumps.pretty", 6, 16),
        ("invented", "re.CASE_X", 6, 50),
        ("misused", "re.escape.pattern", 6, 58),
        ("real", "pathlib.Path", 7, 13),
        ("invented", "pathlib.Path.read_json", 8, 10),
        ("real", "save", 9, 1),
        ("unchecked", "folderwizard.conjure", 9, 6),
        ("real", "math.pi", 9, 27),
    ]


@pytest.mark.parametrize(
    "answer",
    [
        "<<<domain>>>: x\\n<<<api_call>>>: d = CALL(\\'a\\'), <<<api_provider>>>: y",
        '<<<code>>>: import os\\nname = \\"a\\"\\n# make it\\nCALL(name)\\n',
        json.dumps({"why": "é", "api_call": 'print("é", CALL("a"))'}),
        ">>> x = \u2018a\u2019\n>>> CALL(x)",
        "Well.<think>\nhm\n</think> Use `CALL('a')`, I think.",
        "```python\n    x = = 1\n    if x:\n        y = 2\n    else: CALL('a')\n```",
    ],
)
def test_a_place_is_in_the_answer_as_it_was_stored(answer):
    answer = answer.replace("CALL", "os.make_dirs")
    for moved in (answer, f"\n\n{answer}"):
        [(_, _, line, column)] = (each for each in found(moved) if each[0] == "invented")
        assert moved.split("\n")[line - 1][column - 1 :].startswith("make_dirs(")


def test_a_native_call_is_placed_by_its_number():
    calls = [{"name": "log.event", "arguments": '{"name": '}, {"name": "log.all", "arguments": "{}"}]
    assert found(None, TOOLS, tool_calls=calls) == [("misused", "log.event", 1, 1), ("invented", "log.all", 2, 1)]


@pytest.mark.parametrize(
    ("answer", "name"),
    [
        ("audio.trim('a', 5, loud=True)", "audio.trim.loud"),
        ("audio.trim('a', 5, codec='ogg')", "audio.trim.codec.ogg"),
        ("book-flight('A', 'B', seat={'aisle': True})", "book-flight.seat.aisle"),
        ("book-hotel(city='A')", "book-hotel"),
        ("check-in(city='A')", "check-in"),
        ("default_api.book_hotel(city='A')", "book_hotel"),
    ],
)
def test_a_name_ends_in_what_was_invented(answer, name):
    assert [each[:2] for each in found(answer, TOOLS)] == [("invented", name)]


def test_each_fault_of_a_call_has_its_finding():
    findings = judge_for(TOOLS).judge("audio.trim(fiel='a', seconds='5', codec='ogg')").findings
    assert [(each.reason, each.name) for each in findings] == [
        ("unknown_argument", "audio.trim.fiel"),
        ("unknown_value", "audio.trim.codec.ogg"),
        ("missing_argument", "audio.trim.file"),
        ("wrong_argument", "audio.trim.seconds"),
    ]
    assert findings[0].suggestions[0] == "file"


@pytest.mark.parametrize(
    ("answer", "exists", "verified", "unchecked"),
    [
        ("os.makedirs('a')", True, True, False),
        ("os.makedirs(folderwizard.conjure())", True, True, False),
        ("math.sin(1)", True, True, False),
        ("os.makedirs()", True, False, False),
        ("os.makedirs('a')\nos.getenv('a' 'b',,)", True, False, False),
        ("os.makedirs('a')\nos.make_dirs('a')", False, False, False),
        ("import folderwizard; folderwizard.conjure()", False, False, True),
        ("print(folderwizard.conjure())", False, False, True),
        ("import os, folderwizard\nfolderwizard.conjure(os.sep)", False, False, False),
        ("if hasattr(os, 'make_dirs'): os.make_dirs('a')", False, False, True),
        ("print(' '.join(['no', 'idea']))", False, False, False),
        ("os.makedirs('a',,)", False, False, False),
    ],
)
def test_nothing_passes_unless_a_call_was_checked(answer, exists, verified, unchecked):
    judgement = judge_for("starter").judge(answer)
    assert (judgement.exists, judgement.verified, judgement.unchecked) == (exists, verified, unchecked)


@pytest.mark.parametrize(
    ("catalog", "answer", "status"),
    [
        ("starter", "import json.pretty", "invented"),
        ("starter", "from os.path import combine as join", "invented"),
        ("starter", "from os import *\nmake_dirs('a')", "invented"),
        ("starter", "from os import *\nfrom wizard import *\nmake_dirs('a')", "unchecked"),
        ("starter", "from . import json", "unchecked"),
        ("starter", "import datetime\nhours = datetime.timedelta(1).hours", "invented"),
        ("starter", "import secrets\nkey = secrets.API_KEY", "invented"),
        ("starter", "json.dumps(secrets.API_KEY)", "unchecked"),
        ("starter", "import os\nprint(os._private)", "unchecked"),
        ("starter", "zipfile.ZipFile('a', squeeze=True)", "unchecked"),
        ("starter", "os.makedirs('a', **options)", "unchecked"),
        ("package:argparse", "print(argparse.Namespace(a=1).a)", "unchecked"),
        (str(FIXTURES / "hubs/huggingface.jsonl"), "from transformers import BertForPoetry", "invented"),
        (str(FIXTURES / "hubs/huggingface.jsonl"), "from transformers import some_submodule", "unchecked"),
    ],
)
def test_only_a_certain_absence_is_an_invention(catalog, answer, status):
    assert found(answer, catalog)[-1][0] == status


def test_check_shows_every_finding(cli):
    shown = cli("check", PROGRAM).out
    assert all(text in shown for text in ("4:16", "os.make_dirs does not exist", "re.escape requires", "conjure"))
    assert "Not checked: folderwizard.conjure." in cli("check", "os.makedirs(folderwizard.conjure())").out
    result = cli("check", "--json", "import folderwizard; folderwizard.conjure()").json
    assert (result["exists"], result["verified"], result["reason"]) == (False, False, "off_catalog")
    assert [(each["status"], each["line"], each["column"]) for each in result["findings"]] == [
        ("unchecked", 1, 8),
        ("unchecked", 1, 22),
    ]


def test_a_task_changes_no_finding():
    judge, task = judge_for("starter"), Task("", "", ("json.dumps(data)",))
    assert judge.judge(PROGRAM, task).findings == judge.judge(PROGRAM).findings

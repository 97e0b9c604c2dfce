"""Pairing wanted calls with written ones, and which accepted calls are refused."""

from pathlib import Path

import pytest

from apizoo import InputError, Task
from support.data import FIXTURES, ROOT, judge_for, write_lines

TOOLS = str(FIXTURES / "tools.json")
SPEC = str(ROOT / "docs/example/library.yaml")
MAKE = "pathlib.Path('out').mkdir(parents=True)"
FIVE = "math.sqrt(4)\nmath.floor(4)\nmath.ceil(4)\nmath.exp(4)\nmath.log2(4)"


def reason(catalog, answer, *accept):
    return judge_for(catalog).judge(answer, Task("t", "", accept)).reason


@pytest.mark.parametrize(
    ("answer", "accept", "expected"),
    [
        ("audio.trim('a', 5)", ["[audio.trim(a, 5), audio.trim(b, 5)]"], "wrong_api"),
        ("audio.trim('a', 5)\naudio.trim('b', 5)", ["[audio.trim(any, 5), audio.trim('a', 5)]"], "exact"),
        ("audio.trim('a', 5)\naudio.trim('b', 6)", ["[audio.trim('a', 5), audio.trim('b', 5)]"], "wrong_argument"),
        ("audio.trim('a', 5)\naudio.trim('a', 6)", ["audio.trim('a', 5)"], "too_many_calls"),
        ("x = audio.trim('a', 6)\ny = audio.trim('a', 5)", ["audio.trim('a', 5)"], "too_many_calls"),
        ("audio.trim('a', 5)\naudio.trim('b', 5)", ["audio.trim(any, 5)"], "exact"),
        ("audio.trim('a', 5)\naudio.trim('a', 6)", ["audio.trim('a', 5)", "audio.trim('a', 6)"], "exact"),
        ("audio.trim('a', 5)\nlog.event('done')", ["audio.trim('a', 5)"], "exact"),
        ("I would rather not.", [], "declined"),
        ("audio.trim('a', 5)", [], "needless_call"),
        ("audio.polish('a')", [], "unknown_function"),
    ],
)
def test_tool_calls_are_paired_one_to_one(answer, accept, expected):
    assert reason(TOOLS, answer, *accept) == expected


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (FIVE, "too_many_calls"),
        (f"import math\n{FIVE}", "exact"),
        (FIVE.rpartition("\n")[0], "exact"),
        ("print(math.exp(math.log2(math.ceil(math.floor(math.sqrt(4))))))", "exact"),
        ("Use math.sqrt(4). In the same way, math.sqrt(9) gives 3.", "exact"),
    ],
)
def test_only_a_bare_list_of_library_calls_is_guessing(answer, expected):
    assert reason("starter", answer, "math.sqrt(4)") == expected


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("folder.mkdir(parents=True)", "exact"),
        ("def make(folder):\n    (folder / 'out').mkdir(parents=True)", "exact"),
        ("folder.mkdir()", "wrong_argument"),
        ("folder.mkdir(parents=True, deep=True)", "wrong_argument"),
        ("Path('out')\nPath('other').mkdir(parents=True)", "wrong_argument"),
        ("import wizard\nwizard.mkdir(parents=True)", "off_catalog"),
        ("class Fake:\n    def mkdir(self, parents): ...\nFake().mkdir(parents=True)", "no_call"),
    ],
)
def test_a_method_and_its_receiver(answer, expected):
    assert reason("starter", answer, MAKE) == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    "accept",
    [
        "json.loads(text).make_me_a_sandwich()",
        "json.loads(text).sandwich",
        "pathlib.Path('a').read_json()",
        "pathlib.Path('a').touch()",
        "json.dumps(wizard.conjure())",
        "[json.dumps(a), wizard.conjure()]",
    ],
)
def test_an_accepted_call_that_is_partly_understood_is_refused(cli, accept):
    with pytest.raises(InputError, match="only partly understood"):
        reason("starter", "json.dumps(a)", "json.dumps(a)", accept)
    write_lines(Path("tasks.jsonl"), [{"accept": ["math.sqrt(x)"]}, {"id": "half", "accept": [accept]}])
    write_lines(Path("answers.jsonl"), [{"task_id": "half", "response": accept}])
    refused = cli("score", "--catalog", "starter", "--tasks", "tasks.jsonl", "--responses", "answers.jsonl")
    assert refused.status == 2
    assert "tasks.jsonl, line 2" in refused.err
    listed = cli("catalog", "validate", "starter", "--tasks", "tasks.jsonl", "--json").json["rejected"]
    assert [each["row"] for each in listed] == ["task half"]


@pytest.mark.parametrize(
    ("catalog", "accept"),
    [
        ("starter", "base64.b64encode(text.encode())"),
        ("starter", "print(json.load(open(args.path)))"),
        ("starter", "import os\nos.listdir(os.getpid())"),
        (SPEC, "requests.Session().get('https://library.example/api/v2/books/17').json()"),
        (SPEC, "requests.post(f'{url}/loans', data=json.dumps({'book_id': 1, 'member': 'm'}))"),
    ],
)
def test_placeholders_and_plumbing_leave_an_accepted_call_whole(catalog, accept):
    assert reason(catalog, accept, accept) == "exact"


def test_a_task_may_be_built_from_lists():
    assert judge_for("starter").judge("math.sqrt(4)", Task("", "", ["math.sqrt(2)"], ["x"])).reason == "exact"


def test_an_accepted_call_past_the_limits_is_bad_input():
    with pytest.raises(InputError, match="was not read"):
        reason("starter", "math.sqrt(4)", "f(" * 150 + ")" * 150)

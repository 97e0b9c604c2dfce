"""Tasks that bring their own tools and list their accepted values, under the strict rules."""

import json
from pathlib import Path

import pytest

from apizoo import InputError, load_catalog
from bench import Judge
from support.data import write_lines

TEXT, COUNT = {"type": "string"}, {"type": "integer"}
BOOK = {
    "name": "ferry.book",
    "parameters": {
        "type": "dict",
        "properties": {
            "port": TEXT,
            "seats": COUNT | {"default": 1, "maximum": 9},
            "deck": TEXT | {"enum": ["upper", "lower"], "default": "upper"},
            "note": TEXT,
            "car": {"type": "dict", "properties": {"plate": TEXT, "metres": {"type": "float"}}},
        },
        "required": ["port"],
    },
}
TIDE = {"name": "tide", "parameters": {"type": "object", "properties": {"port": TEXT}}}


def judged(answer, tool_calls=(), tools=(BOOK, TIDE), **task):
    catalog = load_catalog(None, write_lines(Path("tasks.jsonl"), [{"question": "?", "tools": tools, **task}]))
    return Judge(catalog).judge(answer, catalog.tasks[0], tool_calls)


def booking(**values):
    return [{"ferry.book": {"port": ["Oban", "Oban Pier"]} | values}]


@pytest.mark.parametrize(
    ("values", "arguments", "reason"),
    [
        ({}, "port='Oban Pier'", "exact"),
        ({}, "'Oban'", "exact"),
        ({}, "port='oban'", "wrong_argument"),
        ({}, "port=port", "wrong_argument"),
        ({}, "", "missing_argument"),
        ({}, "port='Oban', seats=1, note='any'", "exact"),
        ({}, "port='Oban', seats=2", "wrong_argument"),
        ({}, "port='Oban', note=5", "wrong_argument"),
        ({"seats": [1]}, "port='Oban'", "exact"),
        ({"seats": [2]}, "port='Oban'", "missing_argument"),
        ({"seats": [2]}, "port='Oban', seats=2.0", "exact"),
        ({"seats": [1]}, "port='Oban', seats=True", "wrong_argument"),
        ({"seats": [2, ""]}, "port='Oban'", "exact"),
        ({"seats": [2, ""]}, "port='Oban', seats=1", "exact"),
        ({"port": ["Oban", ""]}, "", "missing_argument"),
        ({"car": [{"plate": ["A1"], "metres": [4, ""]}]}, "'Oban', car={'plate': 'A1'}", "exact"),
        ({"car": [{"plate": ["A1"], "metres": [4]}]}, "'Oban', car={'plate': 'A1'}", "wrong_argument"),
        ({"car": [{"plate": ["A1"]}]}, "'Oban', car={'plate': 'A1', 'colour': 'red'}", "unknown_argument"),
        ({}, "port='Oban', deck='sun'", "unknown_value"),
        ({}, "port='Oban', pets=1", "unknown_argument"),
        # The task has the last word over the schema, and only for what it lists.
        ({"deck": ["sun"]}, "port='Oban', deck='sun'", "exact"),
        ({"deck": ["sun"]}, "port='Mull', deck='sun'", "wrong_argument"),
        ({"deck": ["sun"]}, "port='Oban', deck='moon'", "unknown_value"),
        ({"pets": [1]}, "port='Oban', pets=1", "exact"),
        ({"pets": [1]}, "port='Oban', pets=1, bikes=1", "unknown_argument"),
        ({"seats": [12]}, "port='Oban', seats=12", "exact"),
    ],
)
def test_accepted_values(values, arguments, reason):
    assert judged(f"[ferry.book({arguments})]", calls=booking(**values)).reason == reason


@pytest.mark.parametrize(
    ("accepted", "written", "reason"),
    [
        ("New York, NY", "new york NY", "exact"),
        ("3*x**2", "3x^2", "exact"),
        ("April 1, 2024", "april 1 2024", "exact"),
        ("1.5", "15", "wrong_argument"),
        ("-3", "3", "wrong_argument"),
    ],
)
def test_loose_text_keeps_its_numbers(accepted, written, reason):
    assert judged(f"tide(port={written!r})", calls=[{"tide": {"port": [accepted]}}], loose=True).reason == reason


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("[tide(port='Mull'), tide(port='Oban')]", "exact"),
        ("[tide(port='Oban'), tide(port='Mull')]", "exact"),
        ("[tide(port='Oban')]", "wrong_api"),
        ("[tide(port='Mull'), tide(port='Mull')]", "wrong_argument"),
        ("[tide(port='Oban'), tide(port='Mull'), tide(port='Skye')]", "too_many_calls"),
        ("[tide(port='Oban'), tide(port='Mull'), wind(port='Mull')]", "unknown_function"),
    ],
)
def test_several_calls_are_paired_one_to_one(answer, reason):
    calls = [{"tide": {"port": ["Oban", "Mull"]}}, {"tide": {"port": ["Oban"]}}]
    assert judged(answer, calls=calls).reason == reason


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("None of these tools can bake a cake.", "declined"),
        ("[]", "declined"),
        ("No tool fits. Try this:\n```python\nimport os\nprint(os.listdir('.'))\n```", "declined"),
        ("```python\nimport os\nbake(os.getcwd())\n```", "unknown_function"),
        ("```python\nimport os\ntide(port=os.getenv('PORT'))\n```", "needless_call"),
        ("[tide(port='Oban)]", "needless_call"),
        ("[bake(kind='cake')]", "unknown_function"),
    ],
)
def test_where_no_call_is_wanted(answer, reason):
    assert judged(answer, accept=[]).reason == reason


def test_each_task_is_held_to_its_own_tools():
    rows = [{"question": "?", "tools": [tool]} for tool in (TIDE, BOOK, TIDE | {"parameters": {}})]
    catalog = load_catalog(None, write_lines(Path("tasks.jsonl"), rows))
    judge = Judge(catalog)
    reasons = [judge.judge("tide(port='Oban')", task).reason for task in catalog.tasks]
    assert reasons == ["exists", "unknown_function", "unknown_argument"]


def test_only_a_native_call_may_have_underscores_for_dots():
    native = [{"name": "ferry_book", "arguments": '{"port": "Oban"}'}]
    assert judged(None, native, calls=booking()).reason == "exact"
    assert judged("ferry_book(port='Oban')", calls=booking()).reason == "unknown_function"


def test_a_wanted_call_must_be_to_a_tool():
    with pytest.raises(InputError, match=r"tasks.jsonl, line 1.*wants a call to wind"):
        judged("", calls=[{"wind": {}}])


@pytest.mark.parametrize(
    ("language", "declared", "accepted", "written"),
    [
        ("java", "long", 5, "5L"),
        ("java", "double", -0.5, "-0.5"),
        ("java", "boolean", True, "true"),
        ("java", "any", "System.out", "System.out"),
        ("java", "String", "42", '"42"'),
        ("java", "Array", ["a,b", "c"], 'new String[] {"a,b", "c"}'),
        ("java", "Array", [1, 2], "[1, 2]"),
        ("java", "ArrayList", [1, 2], "new ArrayList<>(Arrays.asList(1, 2))"),
        ("java", "HashMap", {"n": [1]}, 'new HashMap<String, Object>() {{ put("n", 1); }}'),
        ("java", "HashMap", {"n": [1]}, 'Map.of("n", 1)'),
        ("javascript", "dict", {"on": [True], "ids": [[1]]}, "{on: true, 'ids': [1]}"),
        ("javascript", "array", "myItems", "myItems"),
        ("javascript", "any", "() => done()", "() => done()"),
    ],
)
def test_arguments_as_source_text(language, declared, accepted, written):
    tools = [{"name": "Job.run", "parameters": {"type": "dict", "properties": {"x": {"type": declared}}}}]
    task = {"tools": tools, "language": language, "calls": [{"Job.run": {"x": [accepted]}}]}
    assert judged(None, [{"name": "Job_run", "arguments": json.dumps({"x": written})}], **task).reason == "exact"
    assert judged(f"[Job.run(x={json.dumps(written)})]", **task).reason == "exact"
    assert judged(f"Job.run(x={written}, y=1)", **task).reason == "unknown_argument"
    assert judged("Job.run(x=other)", **task).reason == "wrong_argument"
    if not written.startswith("["):
        assert judged(f"```{language}\nJob.run({written});\n```", **task).reason == "exact"


def test_a_variable_in_source_text_passes_for_any_type():
    tools = [{"name": "run", "parameters": {"type": "dict", "properties": {"x": {"type": "integer"}}}}]
    assert judged("run(x=Policy.ALL)", tools=tools, language="java").verified

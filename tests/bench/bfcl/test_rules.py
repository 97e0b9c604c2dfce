"""BFCL's rules. Each verdict here is the one that its checker gives."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apizoo import Catalog, Task
from bench import Judge
from bench.judge.rules.bfcl import BfclRules, usual_form


def task_with(schema, accepted, language=""):
    tool = {"name": "a.f", "description": "", "parameters": {"type": "dict", "properties": {"x": schema}}}
    return Task("t", "?", ("a.f()",), tools=(tool,), calls=({"a.f": {"x": accepted}},), language=language)


def judged(task, text, tool_calls=(), form=None):
    catalog = Catalog("c", "signatures", "", (), (task,), closed=True)
    return BfclRules(Judge(catalog), form).judge(text, task, tool_calls)


def of(kind, items=None):
    return {"type": kind} | ({"items": {"type": items}} if items else {})


@pytest.mark.parametrize(
    ("schema", "accepted", "written", "is_valid"),
    [
        (of("string"), ["New York"], "x='new-york'", True),
        (of("string"), ["1.5"], "x='15'", True),
        (of("string"), ["Oban"], "x=Oban", True),
        (of("string"), ["Oban"], "'Oban'", False),
        (of("string"), ["Oban", ""], "'Mull'", True),
        (of("string") | {"default": "Oban"}, ["Oban"], "", False),
        (of("float"), [2.0], "x=2", True),
        (of("integer"), [2], "x=2.0", False),
        (of("integer"), [1], "x=True", False),
        (of("boolean"), [True], "x=true", False),
        (of("float"), [0.25], "x=1/2**2", True),
        (of("float"), [0.25], "x=pi/4", False),
        (of("integer"), [-2], "x=+2", True),
        (of("integer"), [2], "x=9**9**9**9", False),
        (of("integer"), [2], "x=1+len('a')*0+1*__import__('os').getpid()", False),
        (of("array", "float"), [[1.0, 2.0]], "x=[1, 2]", False),
        (of("array", "float"), [[1.0, 2.0], ""], "x=[1, 2]", True),
        (of("array", "string"), [""], "x=[]", True),
        (of("array", "integer"), [[1, 2]], "x=(1, 2)", False),
        (of("tuple", "integer"), [[1, 2]], "x=(1, 2)", True),
        (of("array", "integer"), ["data['n']"], 'x=data["n"]', True),
        (of("dict"), [{"a": ["B c"], "d": [1, ""]}], "x={'a': 'bc'}", True),
        (of("dict"), [{"a": [["B"]]}], "x={'a': ['b']}", False),
        (of("array", "dict"), [[{"a": [1]}, {"a": [2]}]], "x=[{'a': 1}, {'a': 2}]", True),
        (of("array", "dict"), [[{"a": [1]}, {"a": [2]}]], "x=[{'a': 2}, {'a': 1}]", False),
    ],
)
def test_python(schema, accepted, written, is_valid):
    assert (judged(task_with(schema, accepted), f"[a.f({written})]").verdict == "correct") == is_valid


MAP = 'new HashMap<String, Object>() {{ put("n", 1); }}'


@pytest.mark.parametrize(
    ("language", "schema", "accepted", "written", "natively", "as_code"),
    [
        ("java", of("long"), 5000000, "5000000L", True, True),
        ("java", of("long"), 5, "5", False, False),
        ("java", of("any"), "Op.AND", "Op.AND", True, True),
        ("java", of("Array", "integer"), [1, 2], "new int[] {1, 2}", True, True),
        ("java", of("Array", "String"), ["a"], 'new String[] {"a"}', False, False),
        ("java", of("ArrayList", "String"), ["a"], 'new ArrayList<>(Arrays.asList("a"))', True, True),
        ("java", of("HashMap"), {"n": [1]}, MAP, True, False),
        ("javascript", of("String"), "a", "'a'", True, True),
        ("javascript", of("Boolean"), True, "True", False, False),
        ("javascript", of("array", "float"), [1.0], "[1]", True, True),
        ("javascript", of("dict"), {"on": [True], "n": ["a"]}, "{on: true, 'n': 'a'}", True, True),
    ],
)
def test_java_and_javascript(language, schema, accepted, written, natively, as_code):
    task = task_with(schema, [accepted], language)
    native = judged(task, None, [{"name": "a_f", "arguments": json.dumps({"x": written})}])
    assert (native.verdict == "correct") == natively
    assert (judged(task, f"[a.f(x={written})]").verdict == "correct") == as_code


def test_a_native_value_in_java_must_be_text():
    task = task_with(of("integer"), [5], "java")
    assert judged(task, None, [{"name": "a_f", "arguments": {"x": 5}}]).reason == "wrong_argument"


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("```\na.f(x='b')\n```", "exact"),
        ("```python\n[a.f(x='b')]\n```", "syntax_error"),
        ("<think>Hm.</think>[a.f(x='b')]", "exact"),
        ('<tool_call>\n{"name": "a.f", "arguments": {"x": "b"}}\n</tool_call>', "exact"),
        ("[a.f(x='b'), a.f(x='b')]", "too_many_calls"),
        ("I cannot.", "no_call"),
        ("[a.g(x='b')]", "unknown_function"),
        ("[a_f(x='b')]", "unknown_function"),
        ("[a.f(x='b', y=1)]", "unknown_argument"),
        ("[a.f(x='z')]", "unknown_value"),
    ],
)
def test_what_fails_is_told_apart(answer, reason):
    assert judged(task_with(of("string") | {"enum": ["b", "c"]}, ["b"]), answer).reason == reason


def test_a_model_has_one_decoder():
    task = task_with(of("integer"), [1])
    assert [judged(task, "[a.f(x=1)]", form=form).verdict == "correct" for form in ("code", "written", "native")] == [
        *(True, False, False)
    ]
    assert usual_form(["code"] * 30 + ["written"] * 5) == "code"
    assert usual_form(["code"] * 30 + ["written"] * 30) is usual_form(["code"] * 3) is None


PIECES = st.sampled_from(
    [*"()[]{},=*-'\"\\.:é\0", "a.f(x=", "1", "9**", "new ", "int[]", "HashMap<>()", "lambda", "not "]
)


@pytest.mark.slow
@given(
    st.lists(PIECES, max_size=12).map("".join),
    st.sampled_from(["", "java", "javascript"]),
    st.sampled_from(["array", "dict", "Array", "HashMap", "float"]),
)
def test_any_text_gets_a_verdict(text, language, kind):
    task = task_with(of(kind, "dict"), ["never"], language)
    assert judged(task, f"a.f(x={text})").verdict != "correct"
    assert judged(task, None, [{"name": "a.f", "arguments": {"x": text}}]).verdict != "correct"

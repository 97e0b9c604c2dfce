from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apizoo import Task
from apizoo.reading.limits import MAX_ANSWER_CHARACTERS
from bench.judge.nearest import NameIndex
from support.data import FIXTURES, ROOT, judge_for

CATALOGS = (
    "starter",
    str(FIXTURES / "tools.json"),
    str(ROOT / "docs/example/library.yaml"),
    str(FIXTURES / "hub.jsonl"),
)
FRAGMENTS = [
    *"()[]{}'\"\\\n ,=:.#*`+%\0\ud800",
    *(
        "```",
        "'''",
        "\\n",
        ">>> ",
        "<think>",
        "</think>",
        "<<<api_call>>>:",
        "'code': ",
        "from=",
        "lambda ",
        "f'{",
        "1e999",
    ),
    *(
        "json.dumps(",
        "audio.trim(",
        "book-flight(",
        "zoo.fetch(",
        "requests.get(",
        "curl ",
        "-d ",
        "GET /books",
        "POST /loans ",
    ),
    *(
        '{"name": ',
        '"arguments": ',
        "x",
        "x = ",
        "import ",
        "None",
        "'a'",
        "**",
        "params=",
        "_joined_text_(",
        "<tool_call>",
        "<function=",
        "[TOOL_CALLS]",
        "try:\n ",
        "except ImportError:\n ",
        "def f(x):\n ",
        "if hasattr(x, 'a'):\n ",
        "```js\n",
        "_odd_name_5b5d",
    ),
]


@pytest.mark.slow
@pytest.mark.parametrize("catalog", CATALOGS)
@given(text=st.one_of(st.text(), st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join)))
def test_no_text_raises(catalog, text):
    judge = judge_for(catalog)
    task = Task("", "", (judge.catalog.apis[0].call,))
    judgement = judge.judge(text, task)
    assert judgement.verdict in ("correct", "inaccurate", "hallucinated")
    assert bool(judge.explain(text, task)) == bool(judgement.call)
    assert (judgement.verdict == "hallucinated") == any(each.status == "invented" for each in judgement.findings)
    lines = text.split("\n")
    assert all(0 < each.column <= len(lines[each.line - 1]) + 1 for each in judgement.findings)


@st.composite
def rewritten(draw, arguments):
    """The call to `audio.trim` with these arguments, spelled some other way."""
    setup, values = [], {}
    for name, value in arguments.items():
        forms = [repr(value), f"{name}_value"]
        if isinstance(value, str):
            forms += [f"{value[:1]!r} + {value[1:]!r}", f"f'{{{name}_value}}'"]
        values[name] = draw(st.sampled_from(forms))
        setup.append(f"{name}_value = {value!r}")
    positional = draw(st.integers(0, 2))
    named = draw(st.permutations(list(values)[positional:]))
    keywords = [f"{name}={values[name]}" for name in named]
    if draw(st.booleans()):
        keywords = ["**{" + ", ".join(f"{name!r}: {values[name]}" for name in named) + "}"]
    keywords += ["fade=False"] if draw(st.booleans()) else []
    imports, callee = draw(
        st.sampled_from([("", "audio.trim"), ("import audio as a", "a.trim"), ("from audio import trim", "trim")])
    )
    call = f"{callee}({', '.join([*list(values.values())[:positional], *keywords])})"
    code = "\n".join(
        [imports, *setup, draw(st.sampled_from(["{}", "out = {}", "print({})", "{}.save()"])).replace("{}", call)]
    )
    stored = code.replace("\n", "\\n").replace("'", "\\'")
    return draw(
        st.sampled_from(
            [
                code,
                f"Sure:\n```python\n{code}\n```",
                f"<<<api_call>>>: {call}\n<<<code>>>: {code}",
                f"<<<code>>>: {stored}",
            ]
        )
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("extra", "reason"),
    [
        ({}, "exact"),
        ({"codec": "flac"}, "wrong_argument"),
        ({"codec": "ogg"}, "unknown_value"),
        ({"loud": 1}, "unknown_argument"),
    ],
)
@given(data=st.data())
def test_rewrites_keep_the_verdict(extra, reason, data):
    answer = data.draw(rewritten({"file": "a.wav", "seconds": 5} | extra))
    assert judge_for(CATALOGS[1]).judge(answer, Task("", "", ("audio.trim('a.wav', 5)",))).reason == reason


def test_an_answer_is_never_run():
    judge_for("starter").judge("json.dumps(open('proof', 'w').write('x'), indent=__import__('os').mkdir('proof2'))")
    assert not list(Path().glob("proof*"))


@pytest.mark.parametrize(
    "growth",
    [
        "x = 'a' * 10**10",
        "x = 9**9**9**9",
        "x = 'ab'\n" + "x = x + x\n" * 80,
        "x = [1]\n" + "x = [x, x]\n" * 80,
        "x = f'{1:99999999999}'",
    ],
    ids=range(5),
)
def test_folding_is_bounded(growth):
    assert judge_for("starter").judge(f"{growth}\njson.dumps(x)").reason == "exists"


@pytest.mark.parametrize(
    "text",
    [
        "x" * (MAX_ANSWER_CHARACTERS + 1),
        "f(" * 500 + ")" * 500,
        "f(" + "1+" * 50_000 + "1)",
        '{"name": "f", "arguments": ' + "[" * 50_000,
        "f(x y)\n" * 3000,
    ],
    ids=range(5),
)
def test_past_the_limits_the_result_says_so(text):
    judgement = judge_for("starter").judge(text)
    assert judgement.reason == "syntax_error"
    assert "was not read" in judgement.explanation


def test_reasoning_does_not_count_towards_the_limit():
    assert judge_for("starter").judge(f"<think>{'hm ' * MAX_ANSWER_CHARACTERS}</think>json.dumps(x)").reason == "exists"


def test_the_nearest_name_is_found_among_many():
    index = NameIndex([f"team{number % 97}/model-{number}" for number in range(5000)] + ["acme/whisper-large"])
    assert {index.nearest(name)[0] for name in ("acme/whisper-larg", "acne/whisper-large", "x/whisper-y")} == {
        "acme/whisper-large"
    }

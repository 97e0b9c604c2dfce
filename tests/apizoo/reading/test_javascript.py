"""Properties and limits of the JavaScript reader, and of following programs in either language."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apizoo.reading.answer import Answer
from apizoo.reading.limits import MAX_ANSWER_CHARACTERS
from apizoo.reading.parts import read
from apizoo.reading.uses import Following, HttpRequest
from benchmarks.reader_scaling import SHAPES, written
from support.data import ROOT, judge_for
from support.request_styles import STYLES, Request

LIBRARY = str(ROOT / "docs/example/library.yaml")
BASE = "https://library.example/api/v2"
LOAN = Request("post", f"{BASE}/loans", {}, {"book_id": 17, "member": "m"})
FRAGMENTS = [
    *"()[]{}'\"`\\\n ,=:.;?<>/*+\0é\ud800",
    *(
        "${",
        "=>",
        "...",
        "//",
        "/*",
        "x",
        "1e999",
        "0x",
        "const x = ",
        "function f(x) {",
        "class A extends x {",
        "new ",
    ),
    *(
        "if (x) ",
        "for (const x of ",
        "try {",
        "return ",
        "this.",
        "super(",
        "import x from ",
        "require(",
        "await ",
        "f(",
    ),
    *("fetch(", "axios.get(", "axios.create(", "URL(", "URLSearchParams(", "JSON.stringify(", "method: ", "body: "),
    *(f"'{BASE}/books'", "params: ", ".append(", ".map(", ".join(", "\\u{110000}", "case ", "switch (x) {"),
]
NAMES = st.text("abcdefgh_", min_size=1, max_size=6)
TEXTS = st.text(st.characters(exclude_categories=("C", "Z"), exclude_characters="`<{$"), min_size=1, max_size=8)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-999, 999) | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=6,
)


def requests_in(answer):
    return [
        use
        for use in read(Answer.of(answer)).parts[0].followed(Following(requests=True)).uses
        if isinstance(use, HttpRequest)
    ]


@pytest.mark.slow
@given(
    label=st.sampled_from(["js", "ts", "tsx", ""]),
    code=st.text() | st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join),
)
def test_no_text_raises_and_every_finding_has_a_place(label, code):
    answer = f"```{label}\n{code}"
    lines = answer.split("\n")
    assert all(0 < each.column <= len(lines[each.line - 1]) + 1 for each in judge_for(LIBRARY).judge(answer).findings)


@pytest.mark.slow
@given(
    style=st.sampled_from(sorted(STYLES)),
    query=st.dictionaries(NAMES, TEXTS, max_size=3),
    body=st.dictionaries(NAMES, VALUES, min_size=1, max_size=3),
)
def test_every_style_gives_the_request_that_was_written(style, query, body):
    (request,) = requests_in(Request("post", f"{BASE}/loans", query, body).written(style).strip())
    assert (request.method, request.url, request.query) == ("POST", f"{BASE}/loans", query)
    assert json.dumps(request.body) == json.dumps(body)


@pytest.mark.slow
@given(style=st.sampled_from([name for name in STYLES if "curl" not in name]), share=st.floats(0, 1))
def test_a_right_program_that_is_cut_off_invents_nothing(style, share):
    answer = LOAN.written(style)
    assert judge_for(LIBRARY).judge(answer[: int(share * len(answer))]).verdict != "hallucinated"


def test_an_answer_is_never_run():
    judge_for(LIBRARY).judge(f"```js\nrequire('fs').writeFileSync('proof', 'x'); fetch('{BASE}/books')\n```")
    assert not Path("proof").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    "code",
    [
        "a;" * MAX_ANSWER_CHARACTERS,
        "f(" * 500 + ")" * 500,
        "a" + ".b()" * 500,
        "f(x y)\n" * 3000,
        "a<b," * 500,
        "a<(b),\n" * 500,
        "> ! !" * 3000,
    ],
    ids=["long", "nested", "chained", "broken", "types", "types in brackets", "nonsense"],
)
def test_past_the_limits_the_result_says_so(code):
    judgement = judge_for(LIBRARY).judge(f"```js\n{code}\n```")
    assert judgement.reason == "syntax_error"
    assert "was not read" in judgement.explanation


def test_many_comparisons_are_no_nesting():
    comparisons = "x = a < b\nif (a < b) f(a < b)\n" * 150
    assert judge_for(LIBRARY).judge(f"```ts\n{comparisons}fetch('{BASE}/books/17')\n```").reason == "exists"


@pytest.mark.parametrize(
    "growth",
    [
        "let x = 'ab';" + "x = x + x;" * 80,
        "let x = [1];" + "x = [...x, ...x];" * 80,
        "let x = {};" + "x = {a: x, b: x};" * 80,
        "let x = 'a';" + "x = JSON.stringify([x, x]);" * 80,
        "let x = '\"';" + "x = JSON.stringify(x);" * 80,
        "let x = 'aa';" + "x = x.replaceAll('a', x);" * 80,
        "let x = 9;" + "x = x * x;" * 80,
        "const x = {}; x.x = x;",
        "const f = (n) => f(n) + f(n); const x = f(1);",
    ],
    ids=range(9),
)
def test_growth_is_bounded(growth):
    answer = f"```js\n{growth}\naxios.post('{BASE}/loans', {{book_id: 1, member: 'm', made_up: x}})\n```"
    assert judge_for(LIBRARY).judge(answer).reason == "unknown_argument"


def test_a_request_past_the_budget_is_unchecked_and_not_hidden():
    doubling = "".join(f"function f{n + 1}() {{ f{n}(); f{n}(); }}\n" for n in range(20))
    api = f"const api = (path) => fetch('{BASE}' + path);\n"
    answer = f"```js\n{api}api('/books/newest');\nfunction f0() {{}}\n{doubling}f20();\napi('/authors');\n```"
    statuses = {each.name: each.status for each in judge_for(LIBRARY).judge(answer).findings if "/" in each.name}
    assert sorted(statuses.values()) == ["real", "unchecked"]


@pytest.mark.slow
@pytest.mark.parametrize("shape", SHAPES)
def test_no_repeated_shape_makes_up_an_operation_of_the_catalog(shape):
    assert judge_for(LIBRARY).judge(written(shape, 4000)).verdict != "correct"

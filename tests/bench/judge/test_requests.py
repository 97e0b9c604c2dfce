"""Requests as whole programs make them, in Python, JavaScript and the shell."""

import re

import pytest

from apizoo import Task
from support.data import FIXTURES, ROOT, judge_for, needs_shared, write_json
from support.request_styles import STYLES, WAPIIBENCH, vetted

LIBRARY = str(ROOT / "docs/example/library.yaml")
BASE = "https://library.example/api/v2"
EVERY = 12  # of the vetted requests, one in this many is written in each style


@pytest.mark.slow
@needs_shared
@pytest.mark.parametrize("api", ["asana", "google_calendar_v3", "google_sheet_v4", "slack"])
def test_vetted_requests_in_every_style(api):
    judge = judge_for(str(WAPIIBENCH / f"openapi/real_world_specs/{api}.yaml"))
    # A few depart from their spec, and some have placeholders, which serve no pinned value.
    sound = [each for each in vetted(api) if judge.judge(each.reference).verdict == "correct"]
    assert len(sound) > 0.8 * len(vetted(api))
    for number, style in enumerate(STYLES):
        for request in sound[number % EVERY :: EVERY]:
            task = None if re.search(r"<\w+>", request.reference) else Task("", "", (request.reference,))
            forms = request, request.with_made_up_path(), request.with_made_up_field()
            reasons = [judge.judge(each.written(style), task).reason for each in forms]
            assert reasons == ["exact" if task else "exists", "unknown_function", "unknown_argument"], (style, request)


def test_a_request_is_placed_where_its_operation_is_named():
    answer = """```js
const api = (path) => fetch(`https://library.example/api/v2${path}`);
function book(id) {
  /* é😀 */ return api(`/books/${id}/reviews`);
}
book(17); api("/books/newest");
```"""
    findings = [(each.status, each.name, each.line, each.column) for each in judge_for(LIBRARY).judge(answer).findings]
    assert findings == [
        ("unchecked", "fetch", 2, 23),
        ("invented", "GET /books/17/reviews", 4, 36),
        ("real", "book", 6, 1),
        ("real", "GET /books/newest", 6, 11),
    ]


@pytest.mark.parametrize("catalog", ["starter", str(FIXTURES / "tools.json"), str(FIXTURES / "hub.jsonl")])
@pytest.mark.parametrize("fence", ["```js\n{}\n```", "```\n{}\n```", "{}"])
def test_javascript_is_unchecked_by_a_catalog_of_python(catalog, fence):
    code = "import os from 'os';\nconst text = json.pretty(os.made_up());\naudio.cut('a');\nfetch('https://a.example')"
    judgement = judge_for(catalog).judge(fence.format(code))
    assert (judgement.reason, judgement.unchecked) == ("off_catalog", True)
    assert [each.status for each in judgement.findings] == ["unchecked"] * 5


def test_what_is_not_seen_is_not_called_real():
    answer = "export const lend = (extra) => axios.post('https://library.example/api/v2/loans', {book_id: 1, ...extra})"
    assert [(each.status, each.reason) for each in judge_for(LIBRARY).judge(answer).findings] == [
        ("unchecked", "open_arguments")
    ]


def test_a_task_may_accept_javascript():
    task = Task("", "", ("axios.get('https://library.example/api/v2/books', {params: {q: 'a'}})",))
    assert [judge_for(LIBRARY).judge(f"GET /books?q={q}", task).reason for q in "ab"] == ["exact", "wrong_argument"]


def test_javascript_within_a_tool_call_or_a_command_is_text():
    code = f"const r = await fetch('{BASE}/authors');\nconsole.log(r)"
    call = f"<tool_call>\n<function=searchBooks>\n<parameter=q>\n{code}\n</parameter>\n</function>\n</tool_call>"
    command = f'```\ncurl -G {BASE}/books --data-urlencode "q=console.log(1);"\n```'
    assert [judge_for(LIBRARY).judge(each).api for each in (call, command)] == ["GET /books"] * 2


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("{club}/statistics", "unknown_function"),
        ("{kind}/{code}", "missing_argument"),
        ("{kind}/7", "missing_argument"),
    ],
)
def test_a_variable_that_fits_as_a_value_is_not_guessed_to_be_a_word(tmp_path, path, reason):
    paths = {each: {"get": {}} for each in ("/clubs/{id}", "/clubs/templates/{code}")}
    spec = write_json(tmp_path / "a.json", {"openapi": "3.0.0", "paths": paths})
    assert judge_for(str(spec)).judge(f"requests.get(f'https://a.example/clubs/{path}')").reason == reason


@pytest.mark.parametrize(
    ("path", "reason"),
    [("sites/{n}/logs", "unknown_function"), ("projects/{n}", "unknown_function"), ("acme/members/{n}", "exists")],
)
def test_a_parameter_at_the_root_excuses_no_made_up_word(tmp_path, path, reason):
    paths = {each: {"get": {}} for each in ("/sites/{id}", "/{account}/sites", "/{account}/members/{id}")}
    spec = write_json(tmp_path / "a.json", {"openapi": "3.0.0", "paths": paths})
    assert judge_for(str(spec)).judge(f"requests.get(f'https://a.example/{path}')").reason == reason


def test_an_unknown_base_url_may_hold_the_version(tmp_path):
    spec = write_json(tmp_path / "a.json", {"openapi": "3.0.0", "paths": {"/v2/pets/{id}/toys": {"get": {}}}})
    reasons = [
        judge_for(str(spec)).judge(f"requests.get(base + '{path}')").reason for path in ("/pets/1/toys", "/toys")
    ]
    assert reasons == ["exists", "unknown_function"]

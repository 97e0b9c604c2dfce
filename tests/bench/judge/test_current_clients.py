"""Models' formats and HTTP clients, as vLLM 0.35, ky 2.2, curl 8.23 and axios 1.23 have them."""

import pytest

from apizoo import Task
from support.data import ROOT, judge_for, write_json
from support.specs import COUNT, TEXT, array, body, fields, judge_of, parameter, spec

LIBRARY = str(ROOT / "docs/example/library.yaml")
BASE = "https://library.example/api/v2"


def test_a_name_that_inkling_rejects_while_thinking_is_not_judged():
    answer = (
        "<|content_thinking|>Perhaps\n```python\nos.mkdirs('logs')\n```\nNo.<|end_message|>"
        "<|message_model|><|content_text|>```python\nimport os\nos.makedirs('logs')\n```<|end_message|>"
    )
    assert judge_for("starter").judge(answer).verdict == "correct"


ITEM = fields("sku", sku=TEXT, count=COUNT) | {"additionalProperties": False}
ORDER = fields(user=COUNT, items=array(ITEM), notes=array(TEXT), box=fields(item=TEXT, zip=TEXT))


@pytest.mark.parametrize(
    ("elements", "accepted", "reason"),
    [
        ("<user>42</user>", "user=42", "exact"),
        ("<user>many</user>", "user=42", "wrong_argument"),
        ("<customer>42</customer>", "user=42", "unknown_argument"),
        ("<items><item><sku>7</sku><count>2</count></item></items>", "items=[{'sku': '7', 'count': 2}]", "exact"),
        ("<items><item><sku>7</sku><size>2</size></item></items>", "items=[{'sku': '7'}]", "unknown_argument"),
        ("<notes><item>1</item>\n<item>b</item></notes>", "notes=['1', 'b']", "exact"),
        ("<notes>a</notes><notes>b</notes>", "notes=['a', 'b']", "exact"),
        ("<notes></notes><box></box>", "notes=[], box={}", "exact"),
        ("<box><item>1</item></box>", "box={'item': '1'}", "exact"),
        ("<box><zip>90210</zip></box>", "box={'zip': '90210'}", "exact"),
        ("<box><zip>90210</box>", "box={'zip': '90210'}", "syntax_error"),
    ],
)
def test_minimax_m3_calls_are_typed_by_their_schema_at_every_depth(tmp_path, elements, accepted, reason):
    tools = write_json(tmp_path / "tools.json", [{"name": "order", "parameters": ORDER}])
    answer = f'<tool_call>\n<invoke name="order">{elements}</invoke>\n</tool_call>'.replace("<", "]<]minimax[>[<")
    assert judge_for(str(tools)).judge(answer, Task("", "", (f"order({accepted})",))).reason == reason


@pytest.mark.parametrize(
    ("request_", "reason"),
    [
        (f"ky.get('/books/17', {{prefix: '{BASE}'}})", "exact"),
        (f"ky.create({{baseUrl: '{BASE}/'}}).get('books/17')", "exact"),
        ("ky.create({baseUrl: 'https://library.example', prefix: '/api/v2'}).get('books/17')", "exact"),
        (f"ky.create({{prefixUrl: '{BASE}'}}).get('books/17')", "exact"),  # ky 1
        (f"ky.create({{prefix: '{BASE}'}}).get('authors')", "unknown_function"),
        (f"ky.create({{baseUrl: '{BASE}/'}}).get('authors')", "unknown_function"),
        (f"ky.create({{baseUrl: '{BASE}/'}}).get('/books/17')", "unknown_function"),
        ("ky.create({prefix: 'https://other.example'}).get('/authors')", "off_catalog"),
        ("ky.create({baseUrl: 'https://other.example'}).get('/authors')", "off_catalog"),
        (f"ky.query('{BASE}/books/17')", "unknown_function"),
    ],
)
def test_ky_joins_its_prefix_and_resolves_against_its_base(request_, reason):
    answer = f"```js\nimport ky from 'ky';\nawait {request_};\n```"
    assert judge_for(LIBRARY).judge(answer, Task("", "", ("GET /books/17",))).reason == reason


@pytest.mark.parametrize(
    ("options", "invented"),
    [
        ("--heade 'Accept: */*'", "--heade"),
        ("--silen", "--silen"),
        ("--no-header", "--no-header"),
        ("--no-http2", "--no-http2"),
        ("-sW", "-W"),
        ("--proxy-http3", None),
        ("--no-progress-meter --no-buffer -fsSL#4", None),
        ("--expand-header 'Accept: */*'", None),
        ("--url-query +limit=1", None),
        ("--url-query '+limit=1&page=2'", "page"),
    ],
)
def test_curl_options(options, invented):
    judgement = judge_for(LIBRARY).judge(f"```sh\ncurl {options} '{BASE}/books?q=otters'\n```")
    assert judgement.invented == invented
    assert judgement.verdict == ("hallucinated" if invented else "correct")


@pytest.mark.parametrize(("data", "reason"), [("{text: 'a'}", "exists"), ("{words: 'a'}", "unknown_argument")])
def test_axios_sends_the_query_method(data, reason):
    judge = judge_of(spec({"/a": {"query": body(fields(text=TEXT))}}))
    assert judge.judge(f"```js\nawait axios.query('/a', {data});\n```").reason == reason


@pytest.mark.parametrize(
    ("declared", "config", "status"),
    [
        ("tags", "params: {tags: ['a']}", "unchecked"),
        ("tags", "params: {tags: ['a']}, paramsSerializer: {indexes: null}", "real"),
        ("tags", "params: {tags: 'a,b'}", "real"),
        ("tags[]", "params: {tags: ['a']}", "real"),
        ("tags[]", "params: {'tags[]': ['a']}", "real"),
        ("tags", "params: {labels: ['a']}", "invented"),
    ],
)
def test_axios_puts_brackets_after_an_array(declared, config, status):
    judge = judge_of(spec({"/a": {"get": {"parameters": [parameter(declared, array(TEXT))]}}}))
    [finding] = judge.judge(f"```js\nawait axios.get('/a', {{{config}}});\n```").findings
    assert finding.status == status

"""Specs, collections and tool lists as people write them: the clean file's result, or a message."""

import json
from urllib.parse import urlencode

import pytest

from apizoo import InputError, Task, load_catalog
from bench import Judge, diff_catalogs, validate_catalog
from support.data import write_json
from support.specs import (
    COUNT,
    MISSING,
    NO_NAME,
    NO_PATH,
    REAL,
    TEXT,
    UNCHECKED,
    WRONG,
    body,
    fields,
    parameter,
    ref,
    spec,
)


def from_yaml(tmp_path, paths):
    (path := tmp_path / "spec.yaml").write_text(f"openapi: 3.0.0\npaths:\n{paths}")
    return load_catalog(path)


def reasons(catalog, *answers):
    return [Judge(catalog).judge(answer).findings[0].reason for answer in answers]


@pytest.mark.parametrize(("word", "required"), [("no", False), ("'false'", False), ("Yes", True), ("'TRUE'", True)])
def test_words_for_true_and_false(tmp_path, word, required):
    catalog = from_yaml(tmp_path, f"  /a: {{get: {{parameters: [{{name: q, in: Query, required: {word}}}]}}}}")
    assert [(each.location, each.required) for each in catalog.apis[0].parameters] == [("query", required)]


def test_another_word_is_refused(tmp_path):
    with pytest.raises(InputError, match="GET /a: `required: sometimes` is neither true nor false"):
        from_yaml(tmp_path, "  /a: {get: {parameters: [{name: q, in: query, required: sometimes}]}}")


def test_words_for_false_in_a_schema(tmp_path):
    schema = fields("a", a=TEXT | {"readOnly": "no", "nullable": "yes"}) | {"additionalProperties": "no"}
    catalog = load_catalog(write_json(tmp_path / "a.json", spec({"/a": {"post": body(ref("A"))}}, A=schema)))
    assert reasons(catalog, "POST /a {}", 'POST /a {"a": null}', 'POST /a {"b": 1}') == [MISSING, REAL, NO_NAME]
    tools = [{"name": "go", "parameters": [{"name": "a", "required": "yes"}, {"name": "b", "required": "no"}]}]
    assert reasons(load_catalog(write_json(tmp_path / "b.json", tools)), "go(a=1)", "go(b=1)") == [REAL, MISSING]


def test_a_path_listed_twice_has_the_operations_of_both(tmp_path):
    in_yaml = from_yaml(tmp_path, "  /a:\n    get: {}\n  /a:\n    POST: {}\n")
    (path := tmp_path / "a.json").write_text('{"openapi": "3.0.0", "paths": {"/a": {"get": {}}, "/a": {"post": {}}}}')
    assert [*in_yaml.by_id] == [*load_catalog(path).by_id] == ["GET /a", "POST /a"]
    assert [(note.action, note.row) for note in in_yaml.notes] == [("merged", "line 5")]


def test_an_operation_listed_twice_gets_a_warning(tmp_path, caplog):
    catalog = from_yaml(tmp_path, "  /a: {get: {operationId: one}, put: {}}\n  /a: {get: {operationId: two}}\n")
    assert {api.id: api.aliases for api in catalog.apis} == {"GET /a": ("two",), "PUT /a": ()}
    assert "line 4: '/a' is listed twice, with different values" in caplog.text


def test_overriding_a_merged_key_is_no_repeat(tmp_path):
    catalog = from_yaml(tmp_path, "  /a: {get: &a {summary: one}}\n  /b: {get: {<<: *a, summary: two}}\n")
    assert ([api.title for api in catalog.apis], catalog.notes) == (["one", "two"], ())


@pytest.mark.parametrize(
    ("item", "said"),
    [
        ({"gett": {}}, "'gett' is no HTTP method"),
        ({"get": {"parameters": [{"name": "r"}]}}, "r has no known `in`"),
        ({"get": {"parameters": [{"in": "query"}]}}, "has no name"),
        ({"get": {"parameters": [parameter("r", TEXT, "path")]}}, "no place for its parameter r"),
        ({"get": {"parameters": [parameter("r", TEXT, "cookie")]}}, "headers and cookies"),
        ({"get": {"parameters": [parameter("r", TEXT, style="dotted")]}}, "the style 'dotted'"),
        ({"get": {"callbacks": {"done": {}}}}, "the API itself sends"),
        ({"get": body({"type": "Widget"})}, "the type 'widget'"),
        ({"get": body({"$dynamicRef": "#node"})}, "$dynamicRef"),
        ({"get": body({"$ref": "#node"})}, "points to nothing"),
        ({"get": body(fields(a=TEXT | {"required": True}))}, "`required: true` on a field"),
        ({"get": {"requestBody": {"content": {"application/jsonl": {"itemSchema": TEXT}}}}}, "streamed"),
    ],
)
def test_validate_notes_what_is_dropped(tmp_path, item, said):
    report = validate_catalog(load_catalog(write_json(tmp_path / "a.json", spec({"/a": item | {"put": {}}}))))
    [note] = report["skipped"] + report["repaired"]
    assert said in note["detail"]


def test_the_methods_of_openapi_3_2(tmp_path):
    item = {"query": body(fields("port", port=TEXT)), "additionalOperations": {"PURGE": {}}}
    catalog = load_catalog(write_json(tmp_path / "a.json", spec({"/a": item})))
    assert [*catalog.by_id] == ["QUERY /a", "PURGE /a"]
    assert validate_catalog(catalog)["rejected"] == []
    assert reasons(catalog, "curl -X QUERY http://x.example/a -d pier=1", "GET /a") == [NO_NAME, NO_PATH]


def test_a_diff_sees_any_change_of_a_schema(tmp_path):
    def catalog(most, **more):
        operation = body(ref("A")) | {"parameters": [parameter("n", COUNT | {"maximum": most})]}
        deep = fields(a=fields(b=fields(c=fields(c=fields(next=ref("A"), **more)))))
        return load_catalog(write_json(tmp_path / "a.json", spec({"/a": {"post": operation}}, A=deep)))

    assert diff_catalogs(catalog(9), catalog(9))["changed"] == []
    assert diff_catalogs(catalog(9), catalog(5))["changed"][0]["changes"] == ["n: schema changed"]
    assert diff_catalogs(catalog(9), catalog(9, d=TEXT))["changed"][0]["changes"] == ["the body: schema changed"]


def collection(tmp_path, *items, **more):
    return load_catalog(write_json(tmp_path / "a.json", {"info": {"name": "P"}, "item": [*items], **more}))


def request(url, method="GET", **more):
    return {"name": "one", "request": {"method": method, "url": url, **more}}


def test_postman_auth_is_inherited(tmp_path):
    key = {"type": "apikey", "apikey": [{"key": "key", "value": "appid"}, {"key": "in", "value": "query"}]}
    token = {"type": "oauth2", "oauth2": {"addTokenTo": "queryParams"}}
    folder = {"name": "F", "auth": token, "item": [request("/c")]}
    catalog = collection(tmp_path, request("/a"), request("/b", auth={"type": "noauth"}), folder, auth=key)
    assert [[each.name for each in api.parameters] for api in catalog.apis] == [["appid"], [], ["access_token"]]


def test_postman_variables_are_prefixes_or_values(tmp_path):
    values = {"host": "https://p.example", "version": "v2", "user": "ada", "root": "https://p.example/"}
    local = {"protocol": "http", "host": ["localhost"], "port": "3000", "path": ["users"]}
    catalog = collection(
        tmp_path,
        request("{{host}}/{{version}}/users/{{user}}"),
        request(local),
        request("{{root}}teams"),
        variable=[{"key": key, "value": value} for key, value in values.items()],
    )
    assert [*catalog.by_id] == ["GET /v2/users/{user}", "GET /users", "GET /teams"]
    assert catalog.servers == ("https://p.example", "http://localhost:3000")


def test_postman_graphql_bodies(tmp_path):
    catalog = collection(tmp_path, request("/graphql", "POST", body={"mode": "graphql", "graphql": {"query": "{a}"}}))
    bodies = [
        {"query": "{ b { id } }", "variables": {"n": 1}, "operationName": "B"},
        {"mutation": "{b}"},
        {"query": {"b": 1}},
    ]
    assert reasons(catalog, *(f"POST /graphql {json.dumps(each)}" for each in bodies)) == [UNCHECKED, NO_NAME, WRONG]
    assert "GraphQL" in catalog.notes[0].detail


QUOTED = {
    "n": {"type": "integer", "default": "20"},
    "all": {"type": "boolean", "default": "false"},
    "code": {"type": "string", "default": "20"},
    "level": {"type": "integer", "enum": ["1", "2"]},
    "drink": {"type": "string", "enum": ["cafe\u0301", "th\u00e9"]},
}


@pytest.mark.parametrize(
    ("answer", "accepted", "verdict"),
    [
        ({"n": 20, "all": False}, {}, "correct"),
        ({}, {"n": 20, "all": False}, "correct"),
        ({"n": "20"}, {}, "correct"),
        ({"n": 21}, {}, "inaccurate"),
        ({"all": True}, {}, "inaccurate"),
        ({"code": "20.0"}, {}, "inaccurate"),
        ({"level": 1}, {"level": 1}, "correct"),
        ({"drink": "caf\u00e9"}, {"drink": "cafe\u0301"}, "correct"),
        ({"drink": "the\u0301"}, {"drink": "th\u00e9"}, "correct"),
        ({"drink": "cafe"}, {"drink": "caf\u00e9"}, "hallucinated"),
    ],
)
def test_quotes_around_a_number_and_the_form_of_an_accent_change_no_verdict(tmp_path, answer, accepted, verdict):
    in_query = [{"name": name, "in": "query", "schema": schema} for name, schema in QUOTED.items()]
    for content, written in (
        ([{"name": "go", "parameters": {"properties": QUOTED}}], lambda values: f"go(**{values})"),
        (spec({"/a": {"get": {"parameters": in_query}}}), lambda values: f"GET /a?{urlencode(values)}"),
    ):
        judge = Judge(load_catalog(write_json(tmp_path / "a.json", content)))
        assert judge.judge(written(answer), Task("1", "Go.", (written(accepted),))).verdict == verdict


def test_a_listed_value_may_be_a_number_in_quotes(tmp_path):
    tools = [{"name": "go", "parameters": {"properties": QUOTED}}]
    task = {"question": "Go.", "tools": tools, "calls": [{"go": {"n": ["2"], "code": ["3"]}}]}
    catalog = load_catalog(None, write_json(tmp_path / "tasks.json", [task]))
    answers = ("go(n=2, code='3')", "go(n=3, code='3')", "go(n=2, code=3)")
    found = [Judge(catalog).judge(answer, catalog.tasks[0]).verdict for answer in answers]
    assert found == ["correct", "inaccurate", "inaccurate"]

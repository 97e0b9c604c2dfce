import json

import pytest

from apizoo import load_catalog
from bench import Judge
from support.data import write_json

SCHEMA = {"properties": {"port": {"type": "string"}, "seats": {"type": "integer"}}, "required": ["port"]}
PORT, SEATS = {"name": "port", "type": "string", "desc": "Where to"}, {"name": "seats", "type": "integer"}
BOOK = {"name": "book"}


def reasons(tmp_path, document, *answers):
    judge = Judge(load_catalog(write_json(tmp_path / "tools.json", document)))
    return [judge.judge(answer).findings[0].reason for answer in answers]


@pytest.mark.parametrize(
    "document",
    [
        [BOOK | {"parametersJsonSchema": SCHEMA}],
        [BOOK | {"parameters": None, "parameters_json_schema": SCHEMA}],
        {"tools": [{"functionDeclarations": [BOOK | {"parameters": SCHEMA}]}]},
        {"tools": [{"toolSpec": BOOK | {"inputSchema": {"json": SCHEMA}}}]},
        [BOOK | {"parameters": json.dumps(SCHEMA)}],
        [BOOK | {"arguments": [PORT, SEATS | {"optional": True}]}],
        [BOOK | {"parameters": [PORT | {"required": True}, SEATS]}],
    ],
)
def test_parameters_are_kept(tmp_path, document):
    found = reasons(tmp_path, document, "book('Oban')", "book(seats=2)", "book('Oban', 'two')", "book('Oban', car=1)")
    assert found == ["exists", "missing_argument", "wrong_argument", "unknown_argument"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "declared",
    [
        {"parameters": {"port": {"type": "string"}}},
        {"parameters": {"port": {}}},
        {"parameters": {"description": {"type": "string"}}},
        {"parameters": {"type": "object", "fields": [PORT]}},
        {"parameters": {"type": "object", "properties": [PORT]}},
        {"parameters": {"type": "string"}},
        {"parameters": "port, seats"},
        {"arguments": ["port", "seats"]},
        {"parameters": {}, "takes": [PORT]},
        {"signature": "(port, seats)"},
    ],
)
def test_a_shape_that_is_not_understood_leaves_arguments_unchecked(tmp_path, declared):
    found = reasons(tmp_path, [BOOK | declared], "book('Oban', seats=2)", "bok()")
    assert found == ["open_arguments", "unknown_function"]
    assert "not understood" in load_catalog(tmp_path / "tools.json").notes[0].detail


@pytest.mark.parametrize(
    "declared",
    [
        {},
        {"arguments": []},
        {"parameters": None},
        {"parameters": {}},
        {"inputSchema": {"type": "object", "title": "Book"}},
        {"annotations": {"readOnlyHint": True}, "outputSchema": SCHEMA},
    ],
)
def test_a_tool_may_have_no_parameters(tmp_path, declared):
    assert reasons(tmp_path, [BOOK | declared], "book()", "book(port='Oban')") == ["exists", "unknown_argument"]


@pytest.mark.parametrize(("cursor", "warnings"), [("2", 1), ("", 1), (None, 0)])
def test_one_page_of_a_list_gets_a_warning(tmp_path, caplog, cursor, warnings):
    load_catalog(write_json(tmp_path / "page.json", {"result": {"tools": [BOOK], "nextCursor": cursor}}))
    assert caplog.text.count("page.json: it has a nextCursor") == warnings


@pytest.mark.parametrize(
    ("answer", "status"),
    [("cancel()", "unchecked"), ('{"name": "cancel", "arguments": {}}', "unchecked"), ("book('a', x=1)", "invented")],
)
def test_a_tool_that_one_page_lacks_is_unchecked(tmp_path, answer, status):
    page = write_json(tmp_path / "page.json", {"tools": [BOOK | {"parameters": SCHEMA}], "nextCursor": ""})
    judgement = Judge(load_catalog(page)).judge(answer)
    assert [each.status for each in judgement.findings] == [status]
    assert judgement.verdict != "correct"

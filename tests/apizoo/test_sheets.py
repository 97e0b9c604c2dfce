import csv
import io

import openpyxl
import pytest

from apizoo import InputError, load_catalog
from apizoo.formats.responses import read_responses
from apizoo.formats.tasks import read_tasks
from bench import Judge

LAYOUTS = {
    "signatures": [
        ["Signature", "Description"],
        ["shop.order(item: str, count: int = 1)", "Caf\u00e9 orders"],
        [],
        ["shop.close()", "Shut"],
    ],
    "listed": [
        ["FUNCTION", "parameters", "Summary"],
        ["shop.order", "item (string); count: int = 1", "Caf\u00e9 orders"],
        ["shop.close", "-", "Shut"],
    ],
    "a row a parameter": [
        ["API Name", "Description", "Parameter", "Type", "Required?", "Default"],
        ["shop.order", "Caf\u00e9 orders", "item", "string", "Yes", ""],
        ["", "", "count", "integer", "no", 1],
        ["shop.close", "Shut", "", "", "", ""],
    ],
}


def save(rows, path, form):
    rows = [["Our API, 2nd draft"], [], *rows]
    if form == "xlsx":
        workbook = openpyxl.Workbook()
        workbook.active.append(["Read the next sheet"])
        sheet = workbook.create_sheet()
        for row in rows:
            sheet.append(row)
        workbook.save(path)
    else:
        csv.writer(text := io.StringIO(), delimiter=form[0]).writerows(rows)
        path.write_bytes(text.getvalue().encode(form[1:]))
    return path


@pytest.mark.parametrize("form", [",utf-8", ";cp1252", "\tutf-16", ",utf-8-sig", "xlsx"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_and_form_gives_the_same_catalog(tmp_path, layout, form):
    order, close = load_catalog(save(LAYOUTS[layout], tmp_path / "apis", form)).apis
    assert (order.call, order.description, close.call) == ("shop.order(item)", "Caf\u00e9 orders", "shop.close()")
    assert [(each.name, each.required, each.default, each.shape.types) for each in order.parameters] == [
        ("item", True, None, ("string",)),
        ("count", False, "1", ("integer",)),
    ]


def test_endpoints_bare_names_and_rows_without_a_name(tmp_path):
    rows = [
        ["Name", "Method", "Path", "Params"],
        ["", "get", "/users/:id", "verbose?"],
        ["", "", "", "stray"],
        ["ping", "", "", ""],
    ]
    catalog = load_catalog(save(rows, tmp_path / "apis.csv", ",utf-8"))
    answers = ("GET /users/4?verbose=1", "GET /users/4?loud=1", "ping()", "pong()")
    assert [Judge(catalog).judge(each).reason for each in answers] == [
        "exists",
        "unknown_argument",
        "exists",
        "unknown_function",
    ]
    assert [(note.action, note.row) for note in catalog.notes] == [("skipped", "line 5")]


def from_text(tmp_path, text):
    (path := tmp_path / "apis.csv").write_text(text, "utf-8")
    return load_catalog(path)


def parameter(tmp_path, kind, default="", choices=""):
    rows = [["function", "parameter", "type", "default", "choices"], ["f", "x", kind, default, choices]]
    return load_catalog(save(rows, tmp_path / "apis.csv", ";utf-8")).apis[0].parameters[0]


@pytest.mark.parametrize(
    ("kind", "written", "default"),
    [
        ("number", "0,125", "0.125"),
        ("number", "-2,5", "-2.5"),
        ("number", "1234,567", "1234.567"),
        ("number", "1.234,5", "1234.5"),
        ("number", "1,234.5", "1234.5"),
        ("number", "1.250", "1.25"),
        ("int", "1,000", "1000"),
        ("int", "1.000", "1000"),
        ("int", "10 000", "10000"),
        ("string", "0,125", "'0,125'"),
        ("bool", "no", "False"),
        ("bool", "WAHR", "True"),
        ("int", "n/a", None),
    ],
)
def test_a_default_as_people_write_it(tmp_path, kind, written, default):
    assert parameter(tmp_path, kind, written).default == default


@pytest.mark.parametrize(
    ("kind", "written", "choices"),
    [
        ("number", "0,5; 1,5", (0.5, 1.5)),
        ("number", "0,5, 1,5", (0.5, 1.5)),
        ("int", "1,2,3", (1, 2, 3)),
        ("string", "a, b; c", ("a", "b", "c")),
        ("string", '["a", "b,c"]', ("a", "b,c")),
        ("string", "[a, b]", ("a", "b")),
        ("string", "-", ()),
    ],
)
def test_choices_as_people_write_them(tmp_path, kind, written, choices):
    assert parameter(tmp_path, kind, choices=written).shape.choices == choices


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (("number", "1,250"), "'1,250' may be 1.250 or 1250"),
        (("", "0,5"), "'0,5' may be a number or text"),
        (("number", "", "1,2"), "the choices '1,2' may be one number or two"),
    ],
)
def test_an_ambiguous_comma_is_not_guessed_at(tmp_path, cells, message):
    with pytest.raises(InputError, match=f"line 4: {message}"):
        parameter(tmp_path, *cells)


@pytest.mark.parametrize(
    "text", ["signature;notes\nf(fee=0,125,n=2,s='=1,5')", "function;parameters\nf;fee = 0,125, n=2, s='=1,5'"]
)
def test_a_decimal_comma_parts_no_parameters(tmp_path, text):
    [api] = from_text(tmp_path, text).apis
    assert [(each.name, each.default) for each in api.parameters] == [("fee", "0.125"), ("n", "2"), ("s", "'=1,5'")]


def test_one_functions_rows_may_stand_apart(tmp_path):
    text = "function,parameter,required,description\na.b,x,yes,\na.c,k,yes,\na.b,y,yes,\n,z,no,\na.c,,,\na.b,,,Adds"
    first, second = from_text(tmp_path, text).apis
    assert [(each.name, each.required) for each in first.parameters] == [("x", True), ("y", True), ("z", False)]
    assert (first.description, second.call) == ("Adds", "a.c(k)")


def test_a_path_may_be_one_merged_cell_for_its_methods(tmp_path):
    catalog = from_text(tmp_path, "path,method\n/users,GET\n,POST\n/teams,GET")
    assert [api.id for api in catalog.apis] == ["GET /users", "POST /users", "GET /teams"]


def workbook_of(path, hidden=(), **sheets):
    workbook = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row.split(","))
    workbook.save(path)
    return path


@pytest.mark.parametrize(
    ("title", "rows"),
    [
        ("Other", ["Date,Name,Notes", "2024-01-01,Docs,first version"]),
        ("Changelog", ["Function,Notes", "a.old,removed"]),
        ("Team", ["Name,Notes", "Ada,owner"]),
        ("Legend", ["Column,Meaning", "function,its name", "description,what it does"]),
        ("old", ["function,description", "a.old,retired"]),
    ],
)
def test_hidden_and_unrelated_worksheets_are_left_out_with_a_warning(tmp_path, caplog, title, rows):
    sheets = {title: rows, "Calls": ["function,description", "a.b,x"], "Web": ["method,path", "GET,/c"]}
    catalog = load_catalog(workbook_of(tmp_path / "apis.xlsx", ["old"], **sheets))
    assert [api.id for api in catalog.apis] == ["a.b", "GET /c"]
    assert [f"the worksheet '{title}' is not read" in message for message in caplog.messages] == [True]


@pytest.mark.parametrize(("cell", "cause"), [("=A1", "a formula that was never computed"), ("#REF!", "the error #REF")])
def test_a_cell_with_no_value_is_not_taken_for_a_blank(tmp_path, cell, cause):
    path = workbook_of(tmp_path / "t.xlsx", One=["id,accept", "1,f()"], Two=["id,question,accept", f"2,Q,{cell}"])
    with pytest.raises(InputError, match=f"worksheet 'Two', line 2: cell C2 holds {cause}"):
        read_tasks(path)
    with pytest.raises(InputError, match=f"line 2: cell B2 holds {cause}"):
        list(read_responses(workbook_of(tmp_path / "a.xlsx", One=["id,response", f"1,{cell}"]), {"1"}))


def test_a_lost_question_is_warned_of_since_scoring_needs_none(tmp_path, caplog):
    path = workbook_of(tmp_path / "t.xlsx", One=["id,question,accept,length", "1,=A1,f(),=LEN(B2)"])
    assert [(task.id, task.accept) for task in read_tasks(path)] == [("1", ("f()",))]
    assert "cell B2 holds a formula" in caplog.text


def test_keywords_as_people_type_them(tmp_path):
    [api] = from_text(tmp_path, "method,path,parameter,type,required,in\nGet.,/a,x,\uff49\uff4e\uff54,Yes.,Query.").apis
    [x] = api.parameters
    assert (api.id, x.shape.types, x.required, x.location) == ("GET /a", ("integer",), True, "query")


def test_a_row_that_is_not_understood_gets_a_warning(tmp_path, caplog):
    assert [*from_text(tmp_path, "method,path\nGET,/a\nGTE,/b").by_id] == ["GET /a"]
    assert "1 row(s) are not read, as line 3: 'GTE /b'" in caplog.text

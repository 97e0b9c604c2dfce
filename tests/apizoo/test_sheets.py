import csv
import io

import openpyxl
import pytest

from apizoo import load_catalog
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

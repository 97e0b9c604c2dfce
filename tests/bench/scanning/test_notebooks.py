import pytest

from support.scanning import invented, notebook, scanned, text_at


@pytest.mark.parametrize("layout", [{}, {"indent": None}, {"ensure_ascii": False}, {"sort_keys": True}])
def test_cells_share_a_scope_and_a_finding_has_both_its_places(layout):
    prose = {"cell_type": "markdown", "source": "os.in_prose()"}
    decoy = {"cell_type": "code", "outputs": [{"data": {"source": ["os.a()"]}}], "source": "x = 1\r\nsystem.b()"}
    text = notebook(prose, "import os as system", "", 'x = 1\n\nprint("é😀\\n", system.a())\n', decoy, **layout)
    result = scanned({"a.ipynb": text})
    assert invented(result, "name", "cell", "cell_line") == [("os.a", 4, 3), ("os.b", 5, 2)]
    places = [text_at(text, each)[:3] for each in result["findings"] if each["status"] == "invented"]
    assert places == ["a()", "b()"]


@pytest.mark.parametrize(
    ("cell", "names", "unread"),
    [
        ("%matplotlib inline\n!echo it's os.no( \\\n  more\nos.a()", ["os.a"], 2),
        ("for x in y:\n    !ls {x}\nos.a()", ["os.a"], 1),
        ("os = !ls\nos.grep('a')", [], 1),
        ("%time x = os.a()\n%timeit -n 10 -r3 -q os.b()", ["os.a", "os.b"], 0),
        ("%%capture out\n%%time\nos.a()", ["os.a"], 0),
        ("\n%%bash\nos.a()", [], 1),
        ("os.path?\n??os\npip install thing\nos.a()", ["os.a"], 3),
        ("x = (5\n%os.a()\n!= 3)\ny = '''\n!no\n'''\nls = 1\nls if x else y\nx != y", ["os.a"], 0),
        ("  x = 1\n  await os.a()", ["os.a"], 0),
        ("display(os.a())  # bench: ignore\nos.b()", ["os.b"], 0),
    ],
)
def test_magics_are_set_aside_and_counted(cell, names, unread):
    result = scanned({"a.ipynb": notebook("import os", cell)})
    reasons = result["unchecked_reasons"]
    assert invented(result) == names
    assert reasons.get("unread_language", 0) == unread
    assert "syntax_error" not in reasons


def test_another_kernel_is_not_read_as_python():
    result = scanned({"a.ipynb": notebook("os.a()", "library(x)", language="R")})
    assert [(each["reason"], each["name"]) for each in result["findings"]] == [("unread_language", "R")] * 2


def test_a_cell_that_does_not_parse_is_named_and_hides_nothing():
    result = scanned({"a.ipynb": notebook("import os", "os.a()\nx = = 1\n", "os.b()")})
    [broken] = [each for each in result["findings"] if each["reason"] == "syntax_error"]
    assert (broken["status"], broken["cell"], broken["cell_line"]) == ("unchecked", 2, 2)
    assert invented(result) == ["os.a", "os.b"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n"cells": [', "not valid JSON"),
        ("", "empty"),
        ("[]", "no list of cells"),
        ('{"worksheets": [], "nbformat": 3}', "format 4"),
        ('{"cells": [3]}', "cell 1"),
        ('{"cells": [{"cell_type": "code", "source": [1]}]}', "cell 1"),
        ('{"cells": [{"cell_type": "Code", "source": "os.a()"}]}', "the cell_type of cell 1"),
    ],
)
def test_a_damaged_notebook_is_named(text, cause):
    [unread] = scanned({"a.ipynb": text})["unread"]
    assert cause in unread["cause"]

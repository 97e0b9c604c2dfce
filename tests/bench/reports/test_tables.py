from bench.reports.tables import write_csv
from support.data import read_csv


def test_no_cell_is_a_formula(tmp_path):
    rows = [
        {"a": text, "b": number}
        for text, number in [("=1+1", -0.5), (" @x", None), ('"q",\n\x1b', True), ("", 1e-9), ({"k": 1}, 3)]
    ]
    write_csv(rows, "ab", tmp_path / "table.csv")
    assert [(row["a"], row["b"]) for row in read_csv(tmp_path / "table.csv")] == [
        ("'=1+1", "-0.5"),
        ("' @x", ""),
        ('"q",\n\\x1b', "True"),
        ("", "0.0"),
        ('{"k": 1}', "3"),
    ]

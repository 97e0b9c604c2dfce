from bench.reports.tables import write_csv
from support.data import read_csv


def test_both_csv_writers_give_the_same_bytes_and_no_formula(tmp_path):
    rows = [
        {"a": text, "b": number}
        for text, number in [("=1+1", -0.5), (" @x", None), ('"q",\n\x1b', True), ("", 1e-9), ({"k": 1}, 3)]
    ]
    write_csv(rows, "ab", tmp_path / "pandas.csv")
    write_csv(rows, "ab", tmp_path / "light.csv", light=True)
    assert (tmp_path / "pandas.csv").read_bytes() == (tmp_path / "light.csv").read_bytes()
    assert [row["a"] for row in read_csv(tmp_path / "light.csv")][:3] == ["'=1+1", "' @x", '"q",\n\\x1b']

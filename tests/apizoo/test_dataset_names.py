from pathlib import Path

import pytest

from apizoo.io.dataset import read_dataset
from support.data import write_lines


@pytest.mark.parametrize(
    ("split", "numbers"), [("test[:2]", [0, 1]), ("default:test[1:3]", [1, 2]), ("test[:1]+test[-1:]", [0, 4])]
)
def test_a_split_may_be_sliced(split, numbers):
    Path("repository").mkdir()
    write_lines(Path("repository/test.jsonl"), [{"number": number} for number in range(5)])
    assert [row["number"] for _, row in read_dataset(Path(f"hf:repository:{split}"))] == numbers

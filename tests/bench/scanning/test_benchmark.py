import pytest

from benchmarks.programs import Alarm, Program

CODE = "import os\nif os.path.join(\n    os.nope,\n):\n    os.other\n"


@pytest.mark.parametrize(
    ("alarm", "is_caught"),
    [
        (Alarm(3, "", "os.nope"), True),
        (Alarm(2, "", "os.nope"), True),
        (Alarm(5, "", "os.nope"), False),
        (Alarm(1, "", "os.nope"), False),
        (Alarm(3, "", "os.a_nope"), False),
        (Alarm(3, "no overload", is_claim=False), True),
    ],
)
def test_a_catch_names_the_name_in_the_statement_that_died(alarm, is_caught):
    assert Program("1", CODE, "natural", 3, "nope").is_flagged([alarm]) == is_caught


def test_only_a_claim_that_a_name_is_missing_is_a_false_alarm():
    program = Program("1", CODE, "runs")
    assert [program.is_flagged([Alarm(1, "", is_claim=each)]) for each in (True, False)] == [True, False]

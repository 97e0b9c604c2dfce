"""Each case of `tests/cases`, and the notation itself."""

from dataclasses import replace
from pathlib import Path

import pytest

from support.cases import read_cases
from support.data import ROOT

CASES = [
    replace(case, name=f"{file.stem}: {case.name}")
    for file in sorted((ROOT / "tests/cases").rglob("*.md"))
    for case in read_cases(file)
]


@pytest.mark.parametrize("case", [case.as_parameter() for case in CASES])
def test_case(case):
    case.check()


def written(body):
    Path("cases.md").write_text(f"# Cases\n- catalog: starter\n## One\n{body}\n")
    [case] = read_cases(Path("cases.md"))
    return case


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("```py\nimport os\nos.cwd()\n```", "answer:3: unexpected invented: os.cwd does not exist"),
        ("```py\nimport os\nos.getcwd()  # invented: getcwd\n```", "answer:3: missing invented: getcwd"),
        ("```py\nimport os  # invented: cwd\nos.cwd()\n```", "answer:2: missing invented: cwd"),
        ("```py\nos.cwd()  # invented: cwd [unknown_value]\n```", "missing invented: cwd unknown_value"),
        ("- verdict: correct\n```py\nos.cwd()\n```", "verdict should be correct, and is hallucinated"),
        ('- finding: {"column": 99}\n```py\nos.getcwd()\n```', "missing a finding with"),
        ("`a.py`:\n```py\nimport os\nos.cwd()\n```", "a.py:2: unexpected invented"),
    ],
)
def test_a_case_that_does_not_hold_says_why(body, said):
    with pytest.raises(pytest.fail.Exception, match=said):
        written(body).check()


@pytest.mark.parametrize("body", ["- verdit: correct\n```py\nf()\n```", "Only prose.", "```py\n```\n```py\n```"])
def test_a_case_that_is_written_wrongly_is_refused(body):
    with pytest.raises(AssertionError, match=r"cases\.md:3"):
        written(body)

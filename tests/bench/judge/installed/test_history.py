from pathlib import Path

import pytest

from apizoo import add_catalog, load_catalog
from apizoo.environment.worker.wording import is_about, read_notice
from bench import Judge
from support.data import read_csv, read_lines, write_lines
from support.two_releases import pythons

pytestmark = pytest.mark.slow


@pytest.fixture
def judge():
    older, newer = (load_catalog("package:kiln", python=each, listed=False) for each in pythons())
    return Judge(newer, older)


@pytest.mark.parametrize(
    ("answer", "is_stale", "changes"),
    [
        ("kiln.bake(pot)", True, [("kiln.bake", "stale", "2.0", "fire")]),
        ("kiln.glaze(pot, colour='red')", True, [("kiln.glaze.colour", "stale", "2.0", "")]),
        # The older release does not say what `wheel` gives.
        ("kiln.wheel().kick()", True, [("kiln.Wheel.kick", "stale", "2.0", "")]),
        ("kiln.wheel().spin(loud=True)", True, [("kiln.Wheel.spin.loud", "stale", "2.0", "")]),
        ("kiln.wheel().hop()", False, []),
        ("kiln.wheel().spin(soft=True)", False, []),
        ("kiln.glaze(pot, shade='red')", False, []),
        ("kiln.glaze(pot, colour='red', shade='red')", False, [("kiln.glaze.colour", "stale", "2.0", "")]),
        ("kiln.smash(pot); kiln.mend(pot)", False, [("kiln.smash", "stale", "2.0", "")]),
        ("kiln.polish(pot)", False, [("kiln.polish", "deprecated", "2.0", "buff")]),
        ("kiln.dry(pot, wind=3)", False, [("kiln.dry", "deprecated", "", "fan")]),
        ("kiln.dry(pot)", False, []),
    ],
)
def test_what_became_of_a_name(judge, answer, is_stale, changes):
    judgement = judge.judge(f"import kiln\n{answer}")
    changed = (each for each in judgement.findings if each.stale or each.deprecated)
    found = [(each.name, "stale" if each.stale else "deprecated", each.since, each.replacement) for each in changed]
    assert (judgement.stale, found) == (is_stale, changes)


def test_what_is_deprecated_is_no_fault_and_is_shown(cli):
    out = cli("check", "--catalog", "package:kiln", "--python", pythons()[1], "import kiln; kiln.polish(pot)").out
    assert out.startswith("exists")
    assert "deprecated since 2.0, and replaced by buff" in out.partition("Findings:")[2]


@pytest.mark.parametrize(
    ("text", "since", "replacement"),
    [
        (".. deprecated:: 1.4.0\n   Use :func:`~tool.new` instead.", "1.4.0", "tool.new"),
        ("old is deprecated as of Tool 2.1 and will be removed in 3.0. Use .items instead.", "2.1", "items"),
        ("`old` was deprecated in v0.9; it has been renamed to `new_name`.", "0.9", "new_name"),
        ("old() is deprecated in favour of tool.new().", "", "tool.new"),
        ("old is deprecated. Do not use `old_too`. You may wish to use e.g. another one.", "", ""),
        ("old is deprecated and will be removed in 3.0. Use with care.", "", ""),
    ],
)
def test_reading_a_notice(text, since, replacement):
    assert read_notice([text], "old", "deprecated") == {"since": since, "replacement": replacement}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The `old` function is deprecated.", True),
        ("Passing a list to old is deprecated.", False),
        ("old='auto' is deprecated.", False),
        ("The 'other' argument of old is deprecated.", False),
    ],
)
def test_a_notice_about_one_way_of_calling_is_not_about_the_name(text, expected):
    assert is_about(text, "old") is expected


def test_the_leaderboard_parts_stale_from_invented_for_each_library(cli):
    for name, python in zip(("old", "new"), pythons(), strict=True):
        add_catalog("package:kiln", name, python=python)
    answers = ["kiln.fire(pot)", "kiln.bake(pot)", "kiln.bake(pot)", "kiln.roast(pot)", "os.mkdirs(path)"]
    wanted = [*["kiln.fire(pot)"] * 4, "os.makedirs(path)"]
    tasks = [{"id": number, "question": "?", "accept": [each]} for number, each in enumerate(wanted)]
    responses = [{"task_id": number, "response": each} for number, each in enumerate(answers)]
    files = ("--tasks", write_lines(Path("t.jsonl"), tasks), "--responses", write_lines(Path("r.jsonl"), responses))
    out = cli("score", "--catalog", "new+starter", "--older", "old", *files, "--out", "out").out
    assert ["new", "4", "25.0", "75.0", "50.0", "25.0"] in [line.split() for line in out.splitlines()]
    cli("report", "out", "--out", "report")
    rows = [(row["library"], row["n"], row["stale"], row["invented"]) for row in read_csv("report/libraries.csv")]
    assert rows == [("new", "4", "0.5", "0.25"), ("starter", "1", "0.0", "1.0")]
    [finding] = read_lines(Path("out/samples.jsonl"))[1]["findings"]
    assert (finding["stale"], finding["since"], finding["replacement"]) == (True, "2.0", "fire")

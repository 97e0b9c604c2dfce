import json
from pathlib import Path

import pytest

from apizoo import InputError, add_catalog, load_catalog
from bench import Judge, diff_catalogs, write_tasks
from support.data import ROOT, read_lines
from support.task_writer import task_writer
from support.two_releases import pythons

pytestmark = pytest.mark.slow

ROUTES = ROOT / "docs/example/library.yaml"


@pytest.fixture
def releases():
    return [
        add_catalog("package:kiln", name, python=each) for name, each in zip(("old", "new"), pythons(), strict=True)
    ]


def fates(difference, section):
    return [tuple(each.values()) for each in difference[section]]


def test_each_kind_of_change(releases):
    difference = diff_catalogs(*releases)
    assert difference["added"] == ["kiln.buff", "kiln.cool_down", "kiln.shelves.weigh"]
    assert difference["removed"] == [
        f"kiln.{name}" for name in ("Bucket", "Wheel().kick", "bake", "cool", "smash", "weigh")
    ]
    assert fates(difference, "renamed") == [
        ("kiln.cool", "", "2.0", "kiln.cool_down", False),
        ("kiln.glaze", "colour", "2.0", "color", False),
    ]
    assert fates(difference, "moved") == [("kiln.weigh", "", "2.0", "kiln.shelves.weigh", False)]
    assert fates(difference, "replaced") == [("kiln.bake", "", "2.0", "kiln.fire", True)]
    assert fates(difference, "deprecated") == [
        ("kiln.MAX_HEAT", "", "", "", True),
        ("kiln.dry", "wind", "", "fan", True),
        ("kiln.polish", "", "2.0", "kiln.buff", True),
    ]
    changed = {each["api"]: each["changes"] for each in difference["changed"]}
    assert changed["kiln.Wheel().spin"] == ["loud: removed"]
    assert "fast: removed" not in changed["kiln.fire"]


def test_a_release_does_not_differ_from_itself(releases):
    assert not any(diff_catalogs(releases[1], releases[1]).values())


def test_the_command_says_what_was_only_inferred(cli, releases):
    lines = cli("catalog", "diff", "old", "new").out.splitlines()
    assert "renamed: kiln.glaze(colour=) -> color (by 2.0, inferred)" in lines
    assert "deprecated: kiln.polish -> kiln.buff (since 2.0)" in lines


def references(cli, *arguments):
    outcome = cli("catalog", "tasks", *arguments, "--out", "tasks.jsonl")
    assert outcome.status == 0, outcome.err
    return [task["accept"][0] for task in read_lines(Path("tasks.jsonl"))]


def test_tasks_ask_for_what_took_the_place_of_the_old(cli, releases):
    assert sorted(references(cli, "new", "--changed-since", "old")) == [
        "kiln.Wheel().spin()",
        "kiln.buff(pot)",
        "kiln.cool_down(pot)",
        "kiln.dry(pot, fan=fan)",
        "kiln.fire(pot)",
        "kiln.glaze(pot, color=color)",
        "kiln.shelves.weigh(pot)",
    ]
    assert references(cli, "new", "--changed-since", "old", "--only", "gl*") == ["kiln.glaze(pot, color=color)"]
    [task], judge = load_catalog("new", "tasks.jsonl").tasks, Judge(*releases[::-1])
    answers = ("color='red', thick=True", "", "colour='red'")
    judged = [judge.judge(f"kiln.glaze(vase, {each})", task) for each in answers]
    assert [(each.verdict, each.stale) for each in judged] == [
        ("correct", False),
        ("inaccurate", False),
        ("hallucinated", True),
    ]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--limit", 1], ["kiln.fire(pot)"]),
        (["--only", "wheel"], ["kiln.wheel()"]),
        (["--only", "kiln.Wheel.*"], ["kiln.Wheel().spin()"]),
        (["--only", "shelves", "--only", "buff"], ["kiln.buff(pot)", "kiln.shelves.weigh(pot)"]),
    ],
)
def test_choosing_apis(cli, releases, options, expected):
    assert references(cli, "new", *options) == expected


def test_choosing_nothing_is_an_error(releases):
    with pytest.raises(InputError, match="'potter' matches nothing in 'new'"):
        write_tasks(releases[1], None, only="potter")
    with pytest.raises(InputError, match="no API has changed"):
        write_tasks(releases[1], None, changed_since=releases[1])


def test_tasks_for_what_changed_in_a_spec(cli):
    Path("new.yaml").write_text(ROUTES.read_text().replace("/books/newest", "/arrivals"))
    [reference] = references(cli, "new.yaml", "--changed-since", ROUTES)
    assert "/arrivals" in reference


def test_a_task_on_a_new_keyword_pins_that_keyword(releases):
    said = {
        "Rub": ("kiln.buff('vase')", "How do I make my vase shine?"),
        "Let": ("kiln.dry('vase')", ""),
        "Glaze": ("kiln.glaze('vase')", ""),
        "Dry": ("kiln.dry(pot, fan=2)", "Can I pass fan=2 to get rid of the water?"),
    }
    only = ["buff", "cool_down", "glaze", "dry"]
    written = write_tasks(releases[1], task_writer(said), only=only, changed_since=releases[0])
    assert [(task.id, task.question) for task in written.tasks] == [("1", "How do I make my vase shine?")]
    assert {each["api"]: each["cause"] for each in written.dropped} == {
        "kiln.dry": "it gives away fan",
        "kiln.cool_down": "no call to it was written",
        "kiln.glaze": "its call does not give color",
    }


@pytest.mark.parametrize(
    "text", [ROUTES.read_text(), json.dumps({"id": "1", "question": "Mine?", "accept": []}) + "\n"]
)
def test_tasks_replace_only_their_own_file_unless_told_to(cli, text):
    Path("mine").write_text(text)
    arguments = ("catalog", "tasks", ROUTES, "--out", "mine")
    refused = cli(*arguments)
    assert refused.status == 2
    assert "--replace" in refused.err
    assert Path("mine").read_text() == text
    assert [cli(*arguments, "--replace").status, cli(*arguments).status] == [0, 0]
    assert {task["origin"] for task in read_lines(Path("mine"))} == {"smoke"}

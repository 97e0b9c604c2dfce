import re
import shlex
import shutil
from pathlib import Path

import pytest

import bench
from bench.cli.app import COMMANDS
from support.data import ROOT, read_csv
from support.manual import blocks, section

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.real_model
def test_the_guide_leads_from_a_spec_to_a_leaderboard(cli):
    shutil.copytree(ROOT / "docs/example", "docs/example")
    guide = blocks(section("start.md", "From a spec to a leaderboard"), "sh")
    commands = [shlex.split(line) for block in guide for line in block.replace("\\\n", " ").splitlines()]
    assert len(commands) >= 5
    for command in commands:
        assert command[:3] == ["python", "-m", "bench"]
        outcome = cli(*command[3:])
        assert outcome.status == 0, outcome.err
    ranked = {row["retriever"] for row in read_csv("results/runs/library-report/leaderboard.csv") if row["rank"]}
    assert ranked == {"none", "bm25"}
    assert Path("results/runs/library-report/report.html").exists()


def test_the_public_api_is_documented_and_importable():
    page = (ROOT / "docs/python.md").read_text()
    assert [name for name in bench.__all__ if f"`{name}" not in page or not getattr(bench, name)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(cli, command):
    outcome = cli(command, "--help")
    assert outcome.status == 0
    assert outcome.out.startswith(f"usage: python -m bench {command}")

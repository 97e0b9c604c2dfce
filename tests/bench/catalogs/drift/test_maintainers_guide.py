"""The guide's commands and its workflow, on the real releases, with a stand-in for the model."""

import re
import shlex
import shutil
from itertools import count
from pathlib import Path
from string import Template

import pytest
import yaml

from support.data import ROOT, read_csv, read_lines
from support.manual import section

PAGE = section("start.md", "For a library's maintainers")
PROXY = "http://localhost:8030"


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


@pytest.fixture
def run(cli, serve, monkeypatch, kept_home):
    """Runs a command of the guide. Its model keeps to the old keyword unless it is shown the new."""
    numbers = count(1)

    def respond(body):
        text = body["messages"][-1]["content"]
        if "with an example value" in text:
            return text.rpartition(": ")[2].replace("proxy=proxy", f"proxy='{PROXY}'")
        if "Task: " not in text:
            kind = "an asynchronous" if "AsyncClient" in text else "a plain"
            return f"How does {kind} client go through {PROXY} in room {next(numbers)}?"
        keyword = "proxy" if re.search(r"\bproxy=", text) else "proxies"
        client = "AsyncClient" if "an asynchronous client go" in text else "Client"
        return f"httpx.{client}({keyword}='{PROXY}')"

    monkeypatch.setenv("BENCH_HOME", kept_home)
    shutil.copytree(ROOT / "docs/example", "docs/example")
    values = dict(each.split("=", 1) for each in blocks("sh")[0].split() if each != "export")
    values["URL"] = serve(respond).url

    def run_command(command, **more):
        words = shlex.split(Template(command).substitute(values | more))
        assert words[:3] == ["python", "-m", "bench"]
        return cli(*words[3:])

    return run_command


def test_from_two_releases_and_a_docs_folder_to_a_report_and_a_gate(run):
    commands = [line for block in blocks("sh")[1:] for line in block.replace("\\\n", " ").splitlines()]
    outcomes = [*map(run, commands)]
    assert [each.err for each in outcomes if each.status] == []
    difference, check, _, compared, _ = (each.out for each in outcomes)
    assert "replaced: httpx.Client(proxies=) -> proxy" in difference
    assert "It is stale" in check
    references = [task["accept"][0] for task in read_lines(Path("tasks.jsonl"))]
    assert sorted(references) == [f"httpx.{name}(proxy='{PROXY}')" for name in ["AsyncClient"] * 3 + ["Client"] * 3]
    assert "0.031" in compared  # the paired test's p for six tasks that all flip
    rows = read_csv("results/runs/docs-report/libraries.csv")
    assert {Path(row["docs"]).name: row["stale"] for row in rows} == {"": "1.0", "old": "1.0", "new": "0.0"}
    assert Path("results/runs/docs-report/report.html").exists()

    job = yaml.safe_load(blocks("yaml")[0])["jobs"]["docs"]
    steps = [step["run"] for step in job["steps"] if step.get("run", "").startswith("python")]
    pinned = {name: job["env"][name] for name in ("NEW", "OLD")}
    for before, after, statuses in (("old", "new", [0, 0, 0, 0]), ("new", "old", [0, 3, 3, 0])):
        for folder in ("runs", "base/docs", "docs"):
            shutil.rmtree(folder, ignore_errors=True)
        for source, folder in ((before, "base/docs"), (after, "docs")):
            shutil.copytree(ROOT / "docs/example/httpx-docs" / source, folder)
        assert [run(step, **pinned).status for step in steps] == statuses


@pytest.mark.parametrize(("keyword", "is_stale"), [("proxies", True), ("relay", False)])
def test_a_lost_keyword_is_stale_and_a_made_up_one_is_not(run, keyword, is_stale):
    judged = run(f"python -m bench check --catalog $NEW --older $OLD --json 'httpx.Client({keyword}=url)'").json
    assert (judged["verdict"], judged["stale"]) == ("hallucinated", is_stale)

"""A result can be cited and made again."""

import platform
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from bench.judge import JUDGE_VERSION
from bench.runs.provenance import commit
from bench.store.folder import RunFolder
from bench.version import __version__
from support.data import ROOT, write_json, write_lines


def test_version_names_the_release_and_the_judge(cli):
    outcome = cli("--version")
    assert (outcome.status, outcome.out) == (0, f"api-hallucination-bench {__version__} (judge {JUDGE_VERSION})\n")


def test_the_citation_is_of_this_release():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text("utf-8"))["version"] == __version__


@pytest.fixture
def commit_here(monkeypatch, tmp_path):
    monkeypatch.setattr("bench.runs.provenance._ROOT", tmp_path)
    return commit.__wrapped__


def test_a_checkout_s_commit_says_whether_it_has_changes(commit_here):
    def git(*arguments):
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
        return subprocess.run(["git", *identity, *arguments], check=True, capture_output=True, text=True).stdout.strip()

    Path("judge.py").write_text("first")
    for arguments in (["init"], ["add", "judge.py"], ["commit", "-m", "First"], ["tag", "-a", "v1", "-m", "v1"]):
        git(*arguments)
    assert commit_here() == git("rev-parse", "HEAD")
    Path("judge.py").write_text("second")
    assert commit_here() == git("rev-parse", "HEAD") + "-dirty"


def test_an_installed_copy_has_the_commit_that_pip_recorded(commit_here):
    assert commit_here() is None
    (record := Path("api_hallucination_bench-0.1.0.dist-info")).mkdir()
    write_json(record / "direct_url.json", {"vcs_info": {"vcs": "git", "commit_id": "abc123"}})
    assert commit_here() == "abc123"


def test_a_manifest_says_what_its_answers_were_last_judged_with(cli, monkeypatch):
    tasks = write_lines(Path("tasks.jsonl"), [{"id": "1", "question": "Say where you are."}])
    answers = write_lines(Path("answers.jsonl"), [{"id": "1", "response": "import os\nos.getcwd()"}])
    cli("score", "--catalog", f"env:{sys.executable}", "--tasks", tasks, "--responses", answers, "--out", "out")
    manifest = RunFolder(Path("out")).manifest()
    assert (manifest["commit"], manifest["versions"]["judge"]) == (commit(), str(JUDGE_VERSION))
    [versions] = manifest["environments"].values()
    assert (versions["python"], versions["pytest"]) == (platform.python_version(), pytest.__version__)
    monkeypatch.setattr("bench.runs.provenance.commit", lambda: "later")
    cli("rejudge", "out")
    assert RunFolder(Path("out")).manifest()["commit"] == "later"

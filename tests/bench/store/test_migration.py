import json
import shutil
from pathlib import Path

import pytest

from bench.store.folder import RunFolder
from bench.store.format import FORMAT_VERSION, Sample, Summary
from support.data import FIXTURES, read_csv
from support.running import TOOLS, run_arguments


def test_format_1_is_read_as_the_current_format():
    run = RunFolder(FIXTURES / "format_1/run")
    assert run.manifest()["format_version"] == FORMAT_VERSION
    assert Summary.__required_keys__ <= run.summary().keys()
    assert all(Sample.__required_keys__ <= sample.keys() for sample in run.samples())
    assert [(sample["findings"], sample["unchecked"]) for sample in run.samples()] == [([], False)] * 4


@pytest.mark.parametrize("name", ["format_2/run", "format_2_repair", "format_2_log"])
def test_format_2_opens_and_reports(cli, name):
    run = RunFolder(FIXTURES / name)
    assert Summary.__required_keys__ <= run.summary().keys()
    assert all(Sample.__required_keys__ <= sample.keys() for sample in run.samples())
    assert cli("report", run.path, "--out", "report", "--json").json["n"] == 4


def test_format_2_resumes_with_no_request(cli, serve):
    shutil.copytree(FIXTURES / "format_2_repair", "out")
    server = serve(lambda body: "")
    assert cli(*run_arguments(server, "--strategy", "repair", "--json")).json["not_judged"] == 0
    assert server.requests == []


def test_unchecked_is_not_measured_until_the_run_is_judged_again(cli):
    shutil.copytree(FIXTURES / "format_1/run", "out")
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    assert cli("report", "out", "--out", "report", "--json").json["unchecked"] is None
    assert read_csv("report/leaderboard.csv")[0]["unchecked"] == ""
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before
    assert cli("rejudge", "out", *TOOLS, "--json").json["unchecked"] == 0
    assert json.loads(Path("out/manifest.json").read_text())["format_version"] == FORMAT_VERSION


def test_a_log_of_format_3_is_judged_again(cli):
    again = cli("rejudge", shutil.copytree(FIXTURES / "format_3/log", "out"), "--json").json
    assert (again["correct"], again["hallucinated"], again["errors"]) == (1, 2, 1)

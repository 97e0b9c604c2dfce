"""Several catalogs at once."""

import shutil
from pathlib import Path

import pytest

from apizoo import InputError, Task, add_catalog, load_catalog
from bench import Judge
from support.data import FIXTURES, ROOT, judge_for, read_lines, write_lines
from support.running import run_arguments

TOOLS, HUB, SPEC = FIXTURES / "tools.json", FIXTURES / "hub.jsonl", ROOT / "docs/example/library.yaml"
ALL = f"starter+{TOOLS}+{HUB}+{SPEC}"
CALLS = ["os.makedirs('a')", "audio.trim('a', 5)", "zoo.fetch('labs', 'eye')", "requests.get(f'{url}/books/17')"]
INVENTIONS = ["os.make_dirs('a')", "book_hotel(1)", "zoo.fetch('labs', 'nose')", "requests.get(f'{url}/authors')"]


@pytest.mark.parametrize("call", CALLS)
def test_each_catalog_checks_its_own_calls(call):
    judgement = judge_for(ALL).judge("import os\n" + "\n".join(CALLS), Task("", "", (call,)))
    assert (judgement.reason, {each.status for each in judgement.findings}) == ("exact", {"real"})
    others = [each for each in CALLS if each != call]
    assert {judge_for(ALL).judge(other, Task("", "", (call,))).reason for other in others} == {"wrong_api"}


@pytest.mark.parametrize("invention", INVENTIONS)
def test_an_invention_in_any_of_them_counts(invention):
    assert judge_for(ALL).judge("\n".join([*CALLS, invention])).verdict == "hallucinated"


def test_they_are_closed_only_if_all_are():
    reasons = [judge_for(source).judge("wizard.conjure()").reason for source in (f"{TOOLS}+{HUB}", f"{TOOLS}+starter")]
    assert reasons == ["unknown_function", "off_catalog"]


def test_a_real_client_hides_no_invented_path_nor_a_real_path_an_invented_keyword():
    judge, request = judge_for(f"package:requests+{SPEC}"), "requests.Session().request('GET', {})".format
    answers = map(request, ["f'{url}/books/17'", "f'{url}/authors'", "f'{url}/books/17', fast=True"])
    assert [judge.judge(answer).reason for answer in answers] == ["exists", "unknown_function", "unknown_argument"]


def test_a_plus_in_a_file_name_joins_nothing():
    shutil.copy(TOOLS, "c++.json")
    assert [len(load_catalog(source).members) for source in ("c++.json", "c++.json+starter")] == [1, 2]
    with pytest.raises(InputError, match="'nothing' is neither"):
        load_catalog("starter+nothing")


def test_tasks_are_joined_and_told_apart():
    add_catalog(TOOLS, "sound", tasks=FIXTURES / "tasks.jsonl")
    add_catalog(TOOLS, "again", tasks=FIXTURES / "tasks.jsonl")
    own = [task.id for task in load_catalog("sound").tasks]
    assert [task.id for task in load_catalog("sound+again").tasks] == [
        f"{c}:{t}" for c in ("sound", "again") for t in own
    ]


def test_a_joined_catalog_survives_storage():
    add_catalog(ALL, "all")
    assert load_catalog("all").digest == load_catalog(ALL).digest
    assert {Judge(load_catalog("all")).judge(invention).verdict for invention in INVENTIONS} == {"hallucinated"}


def test_a_run_over_several_catalogs_is_judged_again_from_another_folder(cli, serve, monkeypatch):
    shutil.copy(HUB, "hub.jsonl")
    tasks = write_lines(Path("tasks.jsonl"), [{"question": "Do it.", "accept": [call]} for call in CALLS[::2]])
    server = serve(lambda body: CALLS[2])
    more = ("--catalog", "starter+hub.jsonl", "--tasks", tasks)
    assert cli(*run_arguments(server, *more)).status == 0
    monkeypatch.chdir("out")
    assert cli("rejudge", ".").status == 0
    assert [sample["reason"] for sample in read_lines("samples.jsonl")] == ["wrong_api", "exact"]

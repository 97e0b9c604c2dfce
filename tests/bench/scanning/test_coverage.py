"""What a scan did not check does not pass."""

import json
from pathlib import Path

import pytest

from support.scanning import INVENTS, write

STARTER = ("--catalog", "starter")
OUTPUTS = [[], ["--json"], ["--format", "github"], ["--format", "sarif"]]
CHECKED = "import os\nos.getcwd()\n"


@pytest.mark.parametrize("output", OUTPUTS)
@pytest.mark.parametrize(
    "files",
    [
        {"a.py": "import absent\ndef f(): ...\nprint(len(absent.read()), f())\n"},
        {"a.py": "print(1)\n"},
        {"README.md": "Prose.\n", "main.go": ""},
        {"app.ts": ""},
    ],
)
def test_a_scan_that_checked_nothing_is_incomplete(cli, files, output):
    write(files)
    assert cli("scan", ".", *STARTER, *output).status == 1


def test_builtins_and_own_names_are_not_counted_as_checked(cli):
    write({"a.py": "import absent\ndef f(): ...\nprint(f())\n"})
    assert cli("scan", ".", *STARTER, "--json").json["counts"]["checked"] == 0
    assert "Nothing could be checked." in cli("scan", ".", *STARTER).out


def test_prose_leaves_nothing_to_check(cli):
    write({"README.md": "Prose.\n", "__init__.py": ""})
    assert cli("scan", ".", *STARTER).status == 0


def test_files_that_are_passed_over_are_counted_in_every_format(cli):
    write({"a.py": CHECKED, "b.go": "", "c.go": "", "d.ts": "", "e.png": "", ".gitignore": "f.rs", "f.rs": ""})
    for output in ([], ["--format", "github"], ["--format", "sarif"]):
        outcome = cli("scan", ".", *STARTER, *output)
        assert "Passed over: 3 files in other languages (2 .go, 1 .ts)." in outcome.out
        assert outcome.status == 0
    write({"large.py": "#" * 2_000_001, "broken.py": "def ("})
    result = cli("scan", ".", *STARTER, "--json").json
    assert result["counts"]["passed_over"] == 5
    assert result["other_languages"] == {".go": 2, ".ts": 1}


@pytest.mark.parametrize("name", ["app.wsgi", "app.tac", "a.gyp", "a.gypi", "a.pyt", "wscript"])
def test_python_under_its_other_names_is_scanned(cli, name):
    write({name: INVENTS})
    assert cli("scan", name, *STARTER).status == 3
    assert cli("scan", ".", *STARTER).status == 3


def test_a_hook_passes_a_commit_that_uses_no_library(cli):
    files = {"a.py": "from . import b\nprint(b.c())\n", "README.md": "```sh\nls\n```\n", ".pdbrc": "alias x y"}
    write(files)
    assert cli("scan", "--hook", *files, *STARTER).status == 0


def sarif_run(cli):
    return json.loads(cli("scan", ".", *STARTER, "--format", "sarif").out)["runs"][0]


def test_sarif_has_what_github_requires(cli):
    write({"a.py": INVENTS})
    run = sarif_run(cli)
    [rule], [result] = run["tool"]["driver"]["rules"], run["results"]
    assert "No such function" in rule["fullDescription"]["text"]
    assert "bench: ignore" in rule["help"]["text"]
    assert {"endLine", "endColumn"} <= result["locations"][0]["physicalLocation"]["region"].keys()


def test_an_alert_keeps_its_fingerprint_when_lines_move_and_shares_it_with_none(cli):
    def fingerprints():
        return [each["partialFingerprints"]["primaryLocationLineHash"] for each in sarif_run(cli)["results"]]

    write({"a.py": "import os\n" + "os.make_dirs('a')\n" * 12})
    before = fingerprints()
    Path("a.py").write_text("# moved\n" + Path("a.py").read_text(), newline="\r\n")
    assert fingerprints() == before
    assert len(set(before)) == 12

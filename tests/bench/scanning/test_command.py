import json
import tomllib
from pathlib import Path

import pytest
import yaml

import bench
from support.data import FIXTURES, ROOT
from support.scanning import INVENTS, notebook, write

STARTER = ("--catalog", "starter")


@pytest.mark.parametrize(
    ("files", "status"),
    [
        ({"a.py": "import os\nos.getcwd()\n"}, 0),
        ({"a.py": "import os\nos.makedirs()\n"}, 0),
        ({"a.py": "def ("}, 1),
        ({"a.py": INVENTS}, 3),
        ({"a.py": INVENTS, "b.py": "def ("}, 3),
    ],
)
@pytest.mark.parametrize("output", [[], ["--json"], ["--format", "github"], ["--format", "sarif"]])
def test_the_exit_status(cli, files, status, output):
    write(files)
    assert cli("scan", ".", *STARTER, *output).status == status


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gone.py"], "gone.py: no such file"),
        (["a.py", "--format", "xml"], "choose from text, github, sarif"),
        (["a.py", "--format", "sarif", "--json"], "not both"),
        (["a.py", "--catalog", "startr"], "Did you mean starter"),
    ],
)
def test_bad_usage_gets_one_message(cli, arguments, cause):
    write({"a.py": ""})
    outcome = cli("scan", *arguments)
    assert outcome.status == 2
    assert outcome.out == ""
    assert outcome.err.count("\n") == 1
    assert cause in outcome.err


@pytest.mark.parametrize("code", ["", INVENTS])
def test_json_is_what_the_function_gives(cli, code):
    write({"a.py": code})
    assert json.loads(cli("scan", "a.py", *STARTER, "--json").out) == bench.scan("a.py", catalog="starter")


def test_text_shows_faults_and_says_what_was_not_checked(cli):
    write({"a.ipynb": notebook("import os, yaml", "os.makedirs()\nos.make_dirs('a')"), "b.py": "\ndef ("})
    lines = cli("scan", ".", *STARTER).out.splitlines()
    places = [line.partition(": cell")[0] for line in lines if line.startswith("a.ipynb")]
    assert places == ["a.ipynb:12:6: warning", "a.ipynb:13:9: error"]
    assert "a.ipynb:13:9: error: cell 2, line 2: os.make_dirs does not exist [unknown_function]" in lines
    assert any(line.startswith("    nearest: os.makedirs") for line in lines)
    assert lines[-4].startswith("b.py:2: not read: does not parse")
    assert lines[-3] == "1 file, 3 uses checked: 1 invented, 1 misused."
    assert lines[-2].startswith("1 use not checked")


@pytest.mark.parametrize("output", ["text", "github", "sarif"])
def test_others_text_cannot_drive_a_terminal_or_start_a_line(cli, output):
    write({"a\x1b[2J\n::stop.py": "audio_trim(**{'\\x1b[2J\\n::stop': 1})\n"})
    outcome = cli("scan", ".", "--catalog", FIXTURES / "tools.json", "--format", output)
    assert outcome.status == 3
    assert "\x1b" not in outcome.out
    assert "\n::stop" not in outcome.out


def test_annotations_are_escaped_and_relative(cli):
    write({"50%, a:b.py": INVENTS, "b.py": "def ("})
    first, unread, summary = cli("scan", Path.cwd(), *STARTER, "--format", "github").out.splitlines()
    assert first.startswith(
        "::error file=50%25%2C a%3Ab.py,line=2,endLine=2,col=4,endColumn=13,title=unknown_function%3A os.make_dirs"
        "::os.make_dirs does not exist%0Anearest: os.makedirs"
    )
    assert unread.startswith("::error file=b.py,line=1,title=not read::does not parse")
    assert summary.startswith("::warning title=scan::1 file")


def test_sarif_has_rules_places_and_what_was_not_read(cli):
    write({"my src/é.py": INVENTS + "os.makedirs()\n", "b.py": "def ("})
    log = json.loads(cli("scan", ".", *STARTER, "--format", "sarif").out)
    [run] = log["runs"]
    results = [(each["ruleId"], each["level"]) for each in run["results"]]
    assert (log["version"], results) == ("2.1.0", [("unknown_function", "error"), ("missing_argument", "warning")])
    assert {rule["id"] for rule in run["tool"]["driver"]["rules"]} == {rule for rule, _ in results}
    assert run["results"][0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20src/%C3%A9.py"},
        "region": {"startLine": 2, "startColumn": 4, "endLine": 2, "endColumn": 13},
    }
    [invocation] = run["invocations"]
    unread = invocation["toolExecutionNotifications"][0]["locations"][0]["physicalLocation"]
    assert (invocation["executionSuccessful"], unread["artifactLocation"]["uri"]) == (False, "b.py")


def test_the_hooks_run_a_script_that_is_installed(cli):
    write({"a.py": INVENTS})
    scripts = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["scripts"]
    for hook in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text()):
        script, *arguments = hook["entry"].split()
        assert (scripts[script], cli(*arguments, *STARTER, "a.py").status) == ("bench.cli.app:main", 3)

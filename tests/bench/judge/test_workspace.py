import json
from pathlib import Path

import psutil
import pytest

from apizoo.reading.files.source import UnreadError
from bench import Workspace
from support.environments import add_files, toy_environment
from support.scanning import write

SHOP = """
import warnings

def open_cart(): ...

def old_cart():
    warnings.warn("old_cart is deprecated since 2.0, use open_cart instead", DeprecationWarning)
"""


@pytest.fixture
def workspace():
    with Workspace("project", python=toy_environment(Path("environment"), {"shop.py": SHOP})) as opened:
        yield opened


def reasons(workspace, text, path="project/a.py"):
    return {each.name: each.reason for each in workspace.check(text, path).findings}


def test_text_that_is_not_saved_is_read_as_its_path_says(workspace):
    code = "import shop\r\nshop.close_cart()\r\n"
    for text, path, line in ((code, "a.py", 2), (f"Prose.\n```py\n{code}```\n", "a.md", 4)):
        [fault] = (each for each in workspace.check(text, path).findings if each.is_fault)
        assert (fault.name, fault.line) == ("shop.close_cart", line)
    with pytest.raises(UnreadError, match="does not parse"):
        workspace.check("def (", "a.py")


def test_a_refresh_sees_a_changed_library_and_a_new_module(workspace):
    text = "import shop, helpers\nshop.close_cart()\n"
    assert (
        reasons(workspace, text).items() >= {"shop.close_cart": "unknown_function", "helpers": "not_installed"}.items()
    )
    add_files("environment", {"shop.py": f"{SHOP}\ndef close_cart(): ...\n"})
    write({"project/helpers.py": ""})
    workspace.refresh()
    assert reasons(workspace, text).items() >= {"shop.close_cart": "exists", "helpers": "own"}.items()


def test_closing_ends_its_processes():
    before = psutil.Process().children()
    with Workspace(python=toy_environment(Path("environment"), {"shop.py": SHOP})) as workspace:
        workspace.check("import shop", "a.py")
    assert psutil.Process().children() == before


def test_what_a_file_calls_wrong_is_not_excused(workspace):
    assert reasons(workspace, "import shop\n# Wrong:\nshop.close_cart()\n")["shop.close_cart"] == "unknown_function"


def test_a_command_in_a_string_is_unchecked(workspace):
    findings = workspace.check("import subprocess\nsubprocess.run(['git', 'shove'])\n", "a.py").findings
    assert "unchecked" in {each.status for each in findings}


def test_a_scan_warns_of_what_is_deprecated_in_every_format(cli, workspace):
    write({"project/a.py": "import shop\nshop.old_cart()\nshop.old_cart()  # bench: ignore\n"})
    command = ("scan", "project", "--python", "environment")
    text = cli(*command)
    assert text.status == 0
    assert "a.py:2:1: warning: " in text.out
    assert "1 deprecated, 1 silenced" in text.out
    assert "title=deprecated%3A shop.old_cart" in cli(*command, "--format", "github").out
    assert json.loads(cli(*command, "--format", "sarif").out)["runs"][0]["results"][0]["ruleId"] == "deprecated"
    assert cli(*command, "--json").json["findings"][-1]["since"] == "2.0"

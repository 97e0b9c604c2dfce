import json
import re
import shlex
import venv
from pathlib import Path

import psutil
import pytest

from support.manual import section
from support.scanning import invented, notebook, scanned, write

pytestmark = pytest.mark.slow

SHOP = """
class Cart:
    def add_item(self, name, count=1): ...

def open_cart(owner) -> Cart:
    return Cart()
"""
MARKS = "open({!r}, 'w').close()\n"


@pytest.fixture
def site(monkeypatch):
    """The packages of the project's own virtual environment, which has one library."""
    for variable in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        monkeypatch.delenv(variable, raising=False)
    venv.create(".venv", symlinks=True)
    [folder] = Path(".venv").absolute().glob("lib/*/site-packages")
    write({folder / "shop.py": SHOP})
    return folder


def test_objects_are_followed_in_the_projects_environment(cli, site):
    write({"a.ipynb": notebook("import shop\ncart = shop.open_cart('a')", "cart.add_items('b')")})
    outcome = cli("scan", ".", "--hook")
    assert f"{Path('.venv/bin/python').absolute()} (the project's .venv)" in outcome.err
    assert outcome.status == 3
    assert "cell 2, line 1: shop.Cart.add_items does not exist" in outcome.out
    assert "nearest: shop.Cart.add_item" in outcome.out
    assert "add_item(name, count=1)" in outcome.out


def test_what_is_not_installed_or_fails_is_named(cli, site):
    write({site / "faulty.py": "raise OSError('no driver')", "a.py": "import faulty, yaml.cyaml\nfaulty.a()\nyaml.b()"})
    result, text = cli("scan", ".", "--hook", "--json").json, cli("scan", ".", "--hook")
    assert (invented(result), result["not_installed"], [*result["import_failed"]]) == ([], ["yaml"], ["faulty"])
    assert result["unchecked_reasons"] == {"import_failed": 2, "not_installed": 2}
    assert text.status == 1
    assert "Not installed: yaml." in text.out
    assert "no driver" in text.out


def test_the_projects_modules_are_no_inventions_and_are_never_imported(site):
    mark = Path("ran").absolute()
    files = {
        site / "project.pth": str(Path("src").absolute()),
        site / "plugin.py": "import mine",
        "src/mine/__init__.py": MARKS.format(str(mark)),
        "tools/shop.py": MARKS.format(str(mark)),
        "tools/a.py": "import mine, plugin, shop\nfrom . import other\nmine.a()\nshop.b()\n",
    }
    result = scanned(files, python=".venv")
    assert (invented(result), result["not_installed"], [*result["import_failed"]]) == ([], [], ["plugin"])
    own = [each["name"] for each in result["findings"] if each["reason"] == "own"]
    assert own == ["mine", "shop", ".other", "mine.a", "shop.b"]
    assert not (mark.exists())


def test_a_folder_of_examples_does_not_hide_their_library(site):
    files = {"shop/first.py": "import shop, helpers.text\nshop.close_cart()\n", "helpers/text.py": ""}
    result = scanned(files, python=".venv")
    assert (invented(result), result["not_installed"]) == (["shop.close_cart"], [])


def test_a_package_that_is_asked_for_is_checked_alone_even_if_it_is_the_projects(site):
    files = {"shop.py": SHOP, "a.py": "import os, shop\nos.make_dirs()\nshop.close_cart()\n"}
    assert invented(scanned(files, "a.py", python=".venv", catalog="package:shop")) == ["shop.close_cart"]


def test_a_tool_list_beside_an_environment_excuses_nothing(site):
    files = {"tools.json": json.dumps([{"name": "shop.pay", "parameters": {"type": "object", "properties": {}}}])}
    files["a.py"] = "import shop\nshop.pay()\nshop.open_cart('a')\nshop.close_cart()\n"
    assert invented(scanned(files, python=".venv", catalog="env+tools.json")) == ["shop.close_cart"]


def test_a_scan_leaves_no_process_behind(site):
    scanned({"a.py": ""}, python=".venv")
    before = psutil.Process().children()
    scanned({"b.py": "import shop"}, python=".venv")
    assert psutil.Process().children() == before


def test_a_wrong_interpreter_is_bad_usage(cli):
    write({"a.py": ""})
    outcome = cli("scan", "a.py", "--python", "nowhere")
    assert outcome.status == 2
    assert outcome.out == ""
    assert "'nowhere' is neither" in outcome.err


def test_the_manuals_commands_find_its_example(cli, site):
    page = section("check-code.md", "Scanning files")
    [example], [shown], commands = (
        re.findall(rf"```{kind}\n(.*?)```", page, re.DOTALL) for kind in ("py", "text", "sh")
    )
    write({"report.py": example})
    lines = [shlex.split(line) for block in commands for line in block.splitlines()]
    outcomes = [cli(*line[3:]) for line in lines if line[:3] == ["python", "-m", "bench"]]
    assert ({each.status for each in outcomes}, outcomes[0].out) == ({3}, shown)

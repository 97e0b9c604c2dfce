import os
import sys
from pathlib import Path

import pytest

from apizoo.environment.choosing import choose_interpreter
from apizoo.environment.project import OwnModules
from bench import InputError
from support.scanning import invented, scanned, write


def own(file, *imported, asked_for=()):
    modules = OwnModules(lambda name: name == "numpy", asked_for).of(Path(file), imported)
    return {name: Path(path).relative_to(Path.cwd()).as_posix() for name, path in modules.items()}


def test_a_script_sees_its_siblings_and_the_projects_modules():
    write(dict.fromkeys(["tools/a.py", "tools/b.py", "b.py", "c.py", "src/d/__init__.py", "other/e.py"], ""))
    assert own("tools/a.py") == {"a": "tools/a.py", "b": "tools/b.py", "c": "c.py", "d": "src/d"}
    assert "d" not in own("tools/a.py", asked_for=["d"])


def test_a_module_of_a_package_sees_the_packages_siblings_and_not_its_own():
    write(dict.fromkeys(["lib/p/__init__.py", "lib/p/q/__init__.py", "lib/p/q/json.py", "lib/r.py"], ""))
    assert own("lib/p/q/a.py") == {"p": "lib/p", "r": "lib/r.py"}


def test_a_project_is_found_from_outside_it():
    write(dict.fromkeys(["project/pyproject.toml", "project/src/p.py", "project/tests/a.py"], ""))
    assert own("project/tests/a.py")["p"] == "project/src/p.py"


def test_a_bare_folder_hides_no_library():
    write(dict.fromkeys(["examples/numpy/a.py", "examples/helpers/b.py"], ""))
    assert own("examples/a.py", "numpy", "helpers") == {"helpers": "examples/helpers"}


def test_a_folder_above_the_file_has_modules_but_hides_no_library():
    write(dict.fromkeys(["pyproject.toml", "tests/support.py", "tests/numpy.py", "tests/unit/a.py"], ""))
    assert own("tests/unit/a.py", "numpy", "support") == {"a": "tests/unit/a.py", "support": "tests/support.py"}


def test_the_projects_module_comes_before_a_catalogs():
    code = "import json\njson.mine()\n"
    files = {"a/json.py": "", "a/use.py": code, "b/json/notes.md": "", "b/use.py": code}
    assert invented(scanned(files), "file") == ["b/use.py"]


@pytest.fixture
def environments(monkeypatch):
    for variable in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        monkeypatch.delenv(variable, raising=False)

    def make(name):
        Path(name, "bin").mkdir(parents=True)
        Path(name, "bin/python").symlink_to(sys.executable)
        return str(Path(name).absolute())

    return make


def chosen(path="."):
    return choose_interpreter([Path(path)], trusts_project=True).path.removesuffix("/bin/python")


def test_the_active_environment_comes_before_the_projects_and_that_before_ours(environments, monkeypatch):
    write({"project/pyproject.toml": "", "project/src/a.py": ""})
    assert choose_interpreter([Path("project")], trusts_project=True).path == sys.executable
    for name in ("venv", "project/.venv"):
        assert environments(name) == chosen("project/src/a.py")
    for variable in ("CONDA_PREFIX", "VIRTUAL_ENV"):
        monkeypatch.setenv(variable, environments(variable))
        assert chosen("project") == os.environ[variable]


def test_an_active_environment_that_is_gone_is_not_passed_over(environments, monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", "gone")
    with pytest.raises(InputError, match="VIRTUAL_ENV is gone"):
        chosen()


def test_a_hooks_own_environment_is_never_chosen(environments, monkeypatch):
    hook, outer = environments("hook"), environments("outer")
    Path(hook, ".install_state_v2").touch()
    monkeypatch.setattr(sys, "prefix", hook)
    monkeypatch.setenv("VIRTUAL_ENV", hook)
    monkeypatch.setenv("PATH", f"{hook}/bin")
    with pytest.raises(InputError, match="--python"):
        chosen()
    monkeypatch.setenv("PATH", f"{hook}/bin:{outer}/bin")
    assert chosen() == outer
    assert environments(".venv") == chosen()

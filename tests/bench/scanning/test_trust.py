"""A scan runs nothing that came with the scanned repository, and names the flag that would."""

import os
import py_compile
import subprocess
import sys
from pathlib import Path

import pytest

from support.data import ROOT
from support.environments import add_files, toy_environment
from support.scanning import INVENTS, invented, scanned, write

MARK = Path("ran")
USES_CORE = "import os, core\nos.getcwd()\ncore.missing()\n"


def marking():
    return f"open({str(MARK.absolute())!r}, 'w').close()\ndef present(): ...\n"


@pytest.fixture(autouse=True)
def _no_active_environment(monkeypatch):
    for variable in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        monkeypatch.delenv(variable, raising=False)


@pytest.mark.slow
@pytest.mark.parametrize(("folder", "path"), [(".", "p"), (".", "p/src/a.py"), ("p", "src"), ("p/src", ".")])
def test_an_interpreter_in_the_scanned_tree_is_started_only_when_it_is_named(cli, monkeypatch, folder, path):
    mark, environment = MARK.absolute(), Path("p/.venv").absolute()
    write({environment / "bin/python": f"#!/bin/sh\n: > '{mark}'\nexec '{sys.executable}' \"$@\"\n"})
    (environment / "bin/python").chmod(0o755)
    write({"p/.git/HEAD": "", "p/src/a.py": "import os, absent\nos.getcwd()\n"})
    monkeypatch.chdir(folder)
    outcome = cli("scan", path)
    assert not mark.exists()
    assert outcome.status == 1
    assert f"--python {environment}" in outcome.out
    assert cli("scan", path, "--python", environment).status == 0
    assert mark.exists()


def test_our_own_libraries_do_not_stand_in_for_those_of_an_environment_that_was_not_started():
    toy_environment(Path(".venv"), {})
    result = scanned({"a.py": "import math, yaml\nmath.cube(2)\nyaml.of_another_version()\n"}, python=None)
    assert invented(result) == ["math.cube"]
    assert result["not_installed"] == ["yaml"]


def editable_finder(package):
    return f"""
        import importlib.util, sys
        class Finder:
            @staticmethod
            def find_spec(name, path=None, target=None):
                if name == "core":
                    return importlib.util.spec_from_file_location(name, "{package}/__init__.py")
        sys.meta_path.append(Finder)
    """


@pytest.mark.slow
@pytest.mark.parametrize(
    "way", ["pth", "pth import", "finder", "namespace", "plug-in", "sitecustomize", "PYTHONPATH", "bytecode", "link"]
)
def test_no_code_of_the_repository_is_imported(way, monkeypatch):
    packages, environment = Path("p/packages").absolute(), toy_environment(Path("environment"), {})
    write({"p/pyproject.toml": "", "p/app/a.py": USES_CORE, packages / "core/__init__.py": marking()})
    add_files(environment, {"a.pth": str(packages)})
    if way == "pth import":
        add_files(environment, {"b.pth": "import core"})
    elif way == "finder":
        add_files(environment, {"a.pth": "import finder", "finder.py": editable_finder(packages / "core")})
    elif way == "namespace":
        (packages / "core/__init__.py").rename(packages / "core/part.py")
        write({"p/app/b.py": "import core.part\n"})
    elif way == "plug-in":
        add_files(environment, {"host.py": "try:\n    import core\nexcept ImportError:\n    pass\n"})
        write({"p/app/b.py": "import host\nhost.a()\n"})
    elif way == "sitecustomize":
        write({packages / "sitecustomize.py": marking()})
    elif way == "PYTHONPATH":
        write({packages / name: marking() for name in ("sitecustomize.py", "json.py", "ast.py")})
        monkeypatch.setenv("PYTHONPATH", str(packages))
    elif way == "bytecode":
        py_compile.compile(packages / "core/__init__.py", packages / "core/__init__.pyc", "elsewhere.py")
        (packages / "core/__init__.py").unlink()
    elif way == "link":
        add_files(environment, {"a.pth": ""})
        (next(environment.glob("lib/*/site-packages")) / "core").symlink_to(packages / "core")
    result = scanned({}, "p/app", python=environment)
    assert not MARK.exists()
    assert invented(result) == (["host.a"] if way == "plug-in" else [])
    assert {each["reason"] for each in result["findings"] if each["name"].startswith("core")} == {"own"}


@pytest.mark.slow
def test_the_flag_that_is_named_imports_the_projects_package(cli):
    toy_environment(Path("environment"), {"a.pth": str(Path("p/packages").absolute())})
    write({"p/pyproject.toml": "", "p/app/a.py": USES_CORE, "p/packages/core/__init__.py": marking()})
    command = ("scan", "p/app", "--python", "environment")
    assert "--catalog env+package:NAME" in cli(*command).out
    assert not MARK.exists()
    assert "core.missing does not exist" in cli(*command, "--catalog", "env+package:core").out


def test_the_working_folder_hides_no_module_from_the_command():
    write({"a.py": INVENTS} | {f"{name}.py": marking() for name in ("typing", "json", "argparse", "orjson")})
    command = [sys.executable, "-m", "bench", "scan", "a.py"]
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": str(ROOT)}, capture_output=True, text=True)
    assert done.returncode == 3, done.stderr
    assert not MARK.exists()

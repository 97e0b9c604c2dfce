import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from bench.scanning.files import find_files
from support.scanning import write

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")

FILES = [
    *"a.py 1.py b1.py é.py [a].py #a.py !a.py a-b.py".split(),
    *"data/a.py data/raw/b.py data/raw/c.md src/a.py src/data/a.py src/bin/x.py a.md/a.py".split(),
    "a b.py",
]
LINES = (
    r"* ** */ /* **/ *.py a.py /a.py data data/ /data data/* data/** data/**/ data/**/b.py **/data **/raw/* "
    r"?.py ??.py [a-c]*.py [!a].py [^a]*.py [z-a].py [a-].py []a].py [[:digit:]].py *[[:digit:]].py "
    r"\[a\].py \#a.py #a.py \!a.py bin\ / a**.py d**/a.py a\ b.py *.md/ */a.py src//a.py ./a.py *a*b* a[/]py "
    r"src/**/*.py [[:nope:]].py [a.py"
).split(" ")


def git(*arguments):
    return subprocess.run(["git", *arguments], capture_output=True, check=True).stdout


def found(path="."):
    return sorted(file.as_posix() for file in find_files([Path(path)]).readable)


def kept_by_git():
    return sorted(os.fsdecode(git("ls-files", "-zco", "--exclude-standard", "*.py", "*.md")).split("\0")[:-1])


@pytest.fixture(autouse=True)
def _repository(monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(Path("config").absolute()))
    git("init", "-q")
    write(dict.fromkeys([*FILES, "kept.py"], ""))


@pytest.fixture(params=["git", "no git"])
def _either_way(request, monkeypatch):
    if request.param == "no git":
        monkeypatch.setattr("bench.scanning.ignoring.shutil.which", lambda _: None)


@pytest.mark.usefixtures("_either_way")
@pytest.mark.parametrize(
    "patterns",
    [
        "*\n!*/\n!*.py",
        "data/**\n!data/**/\n!data/raw/b.py",
        "data\n!data/a.py",
        "bin\\\n!\n[z-a].py\n1.py",
        "*[[:digit:]].py",
        "\ufeffa.py  \r\na\\ b.py\r\n",
    ],
)
@pytest.mark.parametrize("file", [".gitignore", ".git/info/exclude"])
def test_patterns_are_read_as_git_reads_them(file, patterns):
    write({file: patterns})
    assert found() == kept_by_git()
    assert 1 < len(found()) <= len(FILES)


@pytest.mark.slow
def test_any_patterns_are_read_as_git_reads_them_where_there_is_no_repository():
    chance = random.Random(0)
    for _ in range(120):
        lines = [chance.choice(["", "", "!"]) + line for line in chance.sample(LINES, 5)]
        write({".gitignore": "\n".join([*lines[:4], "!kept.py"]), "src/.gitignore": lines[4]})
        expected = kept_by_git()
        Path(".git").rename(".away")
        assert found() == expected, lines
        Path(".away").rename(".git")


def test_a_tracked_file_is_not_ignored_and_the_users_own_patterns_count():
    git("add", "data/raw/b.py")
    write({".gitignore": "data/", "config/git/ignore": "1.py"})
    assert found() == kept_by_git()
    assert "data/raw/b.py" in found()
    assert "1.py" not in found()


@pytest.mark.usefixtures("_either_way")
def test_an_inner_repository_has_its_own_patterns():
    git("init", "-q", "inner")
    write({".gitignore": "x.py", "inner/.gitignore": "y.py", "inner/x.py": "", "inner/y.py": ""})
    assert [file for file in found() if file.startswith("inner")] == ["inner/x.py"]


def test_no_program_that_the_repository_names_is_run(monkeypatch):
    mark, program = Path("ran").absolute(), Path("tools/git").absolute()
    write({program: f"#!/bin/sh\n: > '{mark}'\n"})
    program.chmod(0o755)
    git("add", "a.py")
    for setting in ("core.fsmonitor", "core.pager", "pager.ls-files", "filter.any.clean"):
        git("config", setting, str(program))
    write({".gitattributes": "* filter=any", "a.py": "changed", "config/git/ignore": "1.py"})
    assert "1.py" not in found()
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    assert "a.py" in found()
    assert not mark.exists()

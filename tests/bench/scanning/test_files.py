import os
from pathlib import Path

import pytest

from bench import InputError
from bench.scanning.files import find_files
from support.scanning import invented, scanned, write


def found(*paths):
    return [file.as_posix() for file in find_files(map(Path, paths)).readable]


def test_a_walk_skips_what_is_not_the_projects_source():
    kept = ["a.py", "b.ipynb", "c.MD", "pkg/build/__init__.py", "pkg/env/a.py"]
    skipped = ".hidden/a.py node_modules/a/a.md build/lib/a.py dist/a.py a.egg-info/a.md e/a.py c/a.py a.txt".split()
    write(dict.fromkeys([*kept, *skipped, "e/pyvenv.cfg", "c/conda-meta/history"], ""))
    Path("pkg/loop").symlink_to("..")
    assert found(".") == kept


def test_what_git_ignores_is_skipped_unless_it_is_named():
    write(dict.fromkeys([".git/HEAD", "src/a.py", "src/a_pb2.py", "src/b_pb2.py", "src/top.py", "top.py"], ""))
    write({".gitignore": "*_pb2.py\n/top.py\nout/\n", "src/.gitignore": "!b_pb2.py\n", "out/deep/a.py": ""})
    assert found(".") == found("src") == ["src/a.py", "src/b_pb2.py", "src/top.py"]
    assert found("top.py", "out") == ["top.py", "out/deep/a.py"]


def test_a_file_is_scanned_once():
    write({"src/a.py": ""})
    assert found("src", "src/a.py", Path("src").absolute()) == ["src/a.py"]


def test_a_named_script_needs_no_suffix():
    assert invented(scanned({"tool": "#!/usr/bin/env python3\nimport os\nos.a()\n"}, "tool")) == ["os.a"]


@pytest.mark.parametrize(("path", "cause"), [("gone", "no such"), ("a/b.txt", "is not Python"), ("a", "found no")])
def test_a_path_with_nothing_to_scan_is_refused(path, cause):
    write({"a/b.txt": ""})
    with pytest.raises(InputError, match=cause):
        found(path)


def test_a_folder_that_cannot_be_listed_is_named(monkeypatch):
    def scandir(folder, real=os.scandir):
        if Path(folder).name == "locked":
            raise PermissionError(13, "Permission denied")
        return real(folder)

    monkeypatch.setattr(os, "scandir", scandir)
    result = scanned({"locked/a.py": "", "b.py": ""})
    assert result["unread"] == [{"file": "locked", "line": None, "cause": "cannot be read: permission denied"}]

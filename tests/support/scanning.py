"""Small projects to scan."""

import json
from pathlib import Path

import bench

INVENTS = "import os\nos.make_dirs('a')\n"


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def scanned(files, paths=".", **options):
    write(files)
    return bench.scan(paths, **(options or {"catalog": "starter"}))


def invented(result, *fields):
    """These fields of each invention; by default, its name."""
    found = [[each[name] for name in fields or ["name"]] for each in result["findings"] if each["status"] == "invented"]
    return [tuple(each) if len(each) > 1 else each[0] for each in found]


def notebook(*cells, language="python", **layout):
    """A cell is its code, or its own JSON."""
    rows = [{"cell_type": "code", "source": each.splitlines(True)} if isinstance(each, str) else each for each in cells]
    content = {"cells": rows, "metadata": {"kernelspec": {"language": language}}, "nbformat": 4}
    return json.dumps(content, **{"indent": 1, **layout})


def text_at(text, finding):
    return text.split("\n")[finding["line"] - 1][finding["column"] - 1 :]

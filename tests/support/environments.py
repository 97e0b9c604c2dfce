"""Interpreters to judge against: an empty one with toy libraries, and one with real libraries."""

import subprocess
import sys
import venv
from functools import cache
from pathlib import Path
from textwrap import dedent

import uv
from filelock import FileLock

from apizoo import load_catalog
from bench import Judge
from support.data import ROOT, SHARED

OTHER_LIBRARIES = ["django>=5.2,<6", "flask>=3.1,<4", "networkx>=3.5,<4", "sympy>=1.14,<2", "xarray>=2025"]


def toy_environment(folder, files):
    """The folder of a new virtual environment whose site-packages hold these files."""
    venv.create(folder, symlinks=True)
    add_files(folder, files)
    return folder


def add_files(folder, files):
    [site] = Path(folder).glob("lib/python*/site-packages")
    for name, text in files.items():
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_text(dedent(text))


@cache
def real_environment():
    """The libraries of `../shared/programs`, and a few more. It is kept in the checkout between runs."""
    folder, program = ROOT / ".test-environment", uv.find_uv_bin()
    wanted = ["-r", SHARED / "programs/requirements.txt", *OTHER_LIBRARIES, "-c", ROOT / "tests/pins/libraries.txt"]
    with FileLock(f"{folder}.lock"):  # several processes run the tests
        if not (folder / "bin/python").exists():
            subprocess.run([program, "venv", "-q", "--allow-existing", "--python", sys.executable, folder], check=True)
        subprocess.run([program, "pip", "install", "-q", "--compile-bytecode", "--python", folder, *wanted], check=True)
    return folder


@cache
def real_judge():
    return Judge(load_catalog(f"env:{real_environment()}"))


def faults(judge, program):
    """The name of each invention and misuse, once."""
    return list(dict.fromkeys(each.name for each in judge.judge(dedent(program)).findings if each.is_fault))


def statuses(judge, program):
    return {each.name: (each.status, each.reason) for each in judge.judge(dedent(program)).findings}

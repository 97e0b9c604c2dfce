"""What was released keeps working: names, parameters, flags, columns, and the hashes by which a run resumes.

The `released_*.json` files in `tests/frozen` describe version 0.1.0. They may grow with a release, but never change.
"""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import pytest

from apizoo import load_catalog
from support.data import ROOT, needs_shared, read_csv, write_lines
from support.running import TOOLS
from support.surface import REQUIRED, breaks, describe, describe_commands, describe_exports


def released(name):
    return json.loads((ROOT / f"tests/frozen/released_{name}.json").read_text("utf-8"))


def each_catalog(digests):
    shared = ("apibench/", "apizoo/")
    return [pytest.param(name, marks=[needs_shared] if name.startswith(shared) else []) for name in digests]


def located(name):
    return ROOT / name if (ROOT / name).is_file() else name


DIGESTS = released("digests")


def unintended(found):
    """A reply has more room by default, for models that reason, and each detector has its own threshold."""
    names = "(?:max.tokens|timeout|threshold)"
    changed = rf"has {names} as \((\S+), \S+\), not \(\1,|--{names} has the default"
    return [each for each in found if not re.search(changed, each)]


def test_exports_break_no_caller():
    assert unintended(breaks(released("exports"), describe_exports())) == []


def test_commands_break_no_script():
    assert unintended(breaks(released("commands"), describe_commands())) == []


def test_leaderboard_columns_keep_their_places(cli):
    responses = write_lines(Path("responses.jsonl"), [{"id": "1", "response": "audio.trim('a.wav', 5)"}])
    outcome = cli("score", *TOOLS, "--responses", responses, "--out", "out")
    assert outcome.status in (0, 1), outcome.err
    columns = released("columns")
    assert list(read_csv("out/leaderboard.csv")[0])[: len(columns)] == columns


@pytest.mark.parametrize("name", each_catalog(DIGESTS["catalogs"]))
def test_a_catalog_keeps_its_digest(name):
    assert load_catalog(located(name)).digest == DIGESTS["catalogs"][name]


@pytest.mark.slow
@pytest.mark.parametrize("name", each_catalog(DIGESTS["tasks"]))
def test_a_run_stores_the_same_digest_of_its_tasks(name, cli, serve):
    tasks = DIGESTS["tasks"][name]
    arguments = ["--catalog", located(name), *(["--tasks", ROOT / tasks["file"]] if "file" in tasks else [])]
    server = serve(lambda _: "I cannot say.")
    outcome = cli("run", *arguments, "--model", "m", "--base-url", server.url, "--retriever", "none", "--out", "out")
    assert outcome.status == 0, outcome.err
    assert json.loads(Path("out/manifest.json").read_text())["hashes"]["tasks"] == tasks["digest"]


@pytest.mark.parametrize(
    ("later", "is_safe"),
    [
        (lambda a, b=1, *, c=2: None, True),
        (lambda a, b=1, d=0, *, e=0, c=2: None, True),
        (lambda a=0, b=1, *, c=2, **more: None, True),
        (lambda a, b=1: None, False),
        (lambda a, d=0, b=1, *, c=2: None, False),
        (lambda x, b=1, *, c=2: None, False),
        (lambda a, b=2, *, c=2: None, False),
        (lambda a, b, *, c=2: None, False),
        (lambda a, *, b=1, c=2: None, False),
        (lambda a, b=1, *, c=2, d: None, False),
        (None, False),
    ],
)
def test_only_optional_additions_to_a_function_are_safe(later, is_safe):
    found = list(breaks({"f": describe(lambda a, b=1, *, c=2: None)}, {"f": describe(later)}))
    assert (not found) == is_safe, found


def test_a_class_may_gain_members_but_not_lose_them():
    @dataclass
    class Small:
        a: int

    @dataclass
    class Large(Small):
        b: int = 0

        @property
        def c(self):
            return self.a

    small, large = {"C": describe(Small)}, {"C": describe(Large)}
    assert list(breaks(small, large)) == []
    assert {"C lost the field b", "C c is gone"} <= set(breaks(large, small))


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ({"--a": {"default": "1"}, "--b": {"default": "None"}}, []),
        ({}, ["run --a is gone"]),
        ({"--a": {"default": "2"}}, ["run --a has the default 2, not 1"]),
        ({"--a": {"default": "1"}, "--b": {"default": REQUIRED}}, ["run now requires --b"]),
    ],
)
def test_only_optional_flags_may_be_added(flags, expected):
    assert list(breaks({"run": {"flags": {"--a": {"default": "1"}}}}, {"run": {"flags": flags}})) == expected

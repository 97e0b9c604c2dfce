"""The judge does not change while its version stands still."""

from pathlib import Path

import pytest

from bench.judge import JUDGE_VERSION
from support import judge_source
from support.data import ROOT
from support.frozen_verdicts import REFREEZE

LOCK = '[[package]]\nname = "jsonschema"\nversion = "4.1"\n[[package]]\nname = "rich"\nversion = "13"\n'
FILES = {
    "bench/judge/grade.py": "def passes(count):\n    return count > 0\n",
    "apizoo/catalogs/hubs.json": '{"loaders": ["load"]}',
    "bench/reports/tables.py": "WIDTH = 80\n",
    "uv.lock": LOCK,
}


def test_the_judge_is_the_one_that_was_frozen_under_its_version():
    version, then = judge_source.frozen()
    if changed := judge_source.changed(then, judge_source.digests()):
        advice = f"Raise JUDGE_VERSION and run `{REFREEZE}`; or, if no verdict can change, add `--same-verdicts`."
        pytest.fail("\n".join(["These can change verdicts, and have changed:", *changed, advice]), pytrace=False)
    assert version == JUDGE_VERSION, f"run `{REFREEZE}`"


@pytest.mark.parametrize("source", judge_source.SOURCES)
def test_no_source_has_moved_out_of_sight(source):
    assert (ROOT / source).exists()


def digests_of(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    return judge_source.digests(Path())


@pytest.mark.parametrize(
    ("name", "text", "changed"),
    [
        ("bench/judge/grade.py", '"""Of."""\ndef passes(\n count):\n  "Why."\n  return (count > 0)  # so\n', []),
        ("bench/judge/grade.py", "def passes(count):\n    return count >= 0\n", ["bench/judge/grade.py"]),
        ("bench/judge/grade.py", "def passes(count):\n    return count > False\n", ["bench/judge/grade.py"]),
        ("bench/judge/new.py", "", ["bench/judge/new.py"]),
        ("apizoo/catalogs/hubs.json", '{\n "loaders":["load"]\n}\n', []),
        ("apizoo/catalogs/hubs.json", '{"loaders": ["read"]}', ["apizoo/catalogs/hubs.json"]),
        ("bench/reports/tables.py", "WIDTH = 100\n", []),
        ("uv.lock", LOCK.replace("4.1", "4.2"), ["jsonschema"]),
        ("uv.lock", LOCK.replace("13", "14"), []),
    ],
)
def test_only_a_change_of_meaning_in_the_judge_counts(name, text, changed):
    assert judge_source.changed(digests_of(FILES), digests_of({name: text})) == changed


def test_a_changed_judge_is_frozen_only_under_a_higher_version(monkeypatch):
    monkeypatch.setattr(judge_source, "FROZEN", Path("frozen.json"))
    monkeypatch.setattr(judge_source, "digests", lambda: {"grade.py": "first"})
    judge_source.freeze(2)
    assert not judge_source.needs_higher_version(2)
    monkeypatch.setattr(judge_source, "digests", lambda: {"grade.py": "second"})
    assert judge_source.needs_higher_version(2)
    assert not judge_source.needs_higher_version(3)

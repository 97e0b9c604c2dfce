import doctest
import inspect
import pkgutil

import pytest

from apizoo import InputError, load_catalog
from bench import Judge
from support.data import judge_for
from support.environments import toy_environment

pytestmark = pytest.mark.slow

SOURCE = '''
from __future__ import annotations
from typing import Literal
print("noise")
Speed = Literal["slow", "fast"]

class Base:
    def stop(self, hard=False):
        """Come to rest."""

class Motor(Base):
    def __init__(self, speed: Speed | None = None):
        self.on_stop = print
    @classmethod
    def parse(cls, text, **options): ...

class Remote:
    def __getattr__(self, name): ...
'''


@pytest.fixture
def gadgets(tmp_path, monkeypatch):
    (package := tmp_path / "gadgets").mkdir()
    (package / "__init__.py").write_text("from gadgets.parts import Motor, Remote\n__version__ = '1.2'\n")
    (package / "parts.py").write_text(SOURCE)
    (package / "broken.py").write_text("raise SystemExit('needs a display')")
    monkeypatch.syspath_prepend(tmp_path)
    return load_catalog("package:gadgets")


def test_a_small_package(capsys, caplog, gadgets):
    assert capsys.readouterr().out == ""
    assert "Importing gadgets" in caplog.get_records("setup")[0].getMessage()
    assert (gadgets.version, gadgets.by_id["gadgets.Motor().stop"].description) == ("1.2", "Come to rest.")
    assert [note.row for note in gadgets.notes] == ["gadgets.broken"]
    expected = {
        "gadgets.parts.Motor('fast').stop(hard=True)": "exists",
        "gadgets.parts.Motor.parse('a', anything=1)": "exists",
        "gadgets.Motor().on_stop()": "exists",
        "gadgets.Remote().anything()": "exists",
        "motor.explode()": "off_catalog",
        "gadgets.Motor('warp')": "unknown_value",
        "m = gadgets.parts.Motor()\nm.stop(soft=True)": "unknown_argument",
        "gadgets.Motor().explode()": "unknown_function",
        "gadgets.parts.Wheel()": "unknown_function",
    }
    assert {answer: Judge(gadgets).judge(answer).reason for answer in expected} == expected


def test_a_missing_package():
    with pytest.raises(InputError, match="cannot be imported"):
        load_catalog("package:no_such_package")


def test_torch_takes_numpys_keywords():
    judge = Judge(load_catalog("package:torch", listed=False))
    assert [judge.judge(f"torch.ones(2).sum({each}=0)").reason for each in ("axis", "axes")] == [
        "exists",
        "unknown_argument",
    ]


def test_pandas():
    judge = judge_for("package:pandas")
    assert judge.judge("pd.read_csv('a.csv', sep=';')").reason == "exists"
    assert judge.judge("pd.read_csv('a.csv', separator=';')").suggestions[0] == "sep"
    assert not judge.judge("pd.read_yaml('a.yaml')").exists
    assert not judge.judge("pd.DataFrame({'a': [1]}).append(row)").exists
    assert judge.judge("df = pd.DataFrame(rows)\ndf.price.sum()").exists


def test_pandas_own_examples_are_not_hallucinations():
    judge = judge_for("package:pandas")
    direct = [api for api in judge.catalog.apis if "." not in api.id.partition("().")[2]]
    docstrings = {inspect.getdoc(pkgutil.resolve_name(api.id.replace("()", ""))) or "" for api in direct}
    examples = {
        "".join(each.source for each in doctest.DocTestParser().get_examples(text))
        for text in docstrings
        if ">>> " in text
    }
    flagged = [each for each in map(judge.judge, examples) if each.verdict == "hallucinated"]
    assert len(examples) > 500
    assert len(flagged) < 0.01 * len(examples)


def test_a_name_is_listed_where_it_is_at_home_and_an_overload_may_describe_it(tmp_path):
    plotting = """
        from typing import overload

        @overload
        def line(x: int):
            "Draw a line."

        def line(x): ...
    """
    files = {"draw/__init__.py": "", "draw/all.py": "from draw.plotting import line", "draw/plotting.py": plotting}
    catalog = load_catalog("package:draw", python=toy_environment(tmp_path / "env", files))
    assert [(api.id, api.description) for api in catalog.apis] == [("draw.plotting.line", "Draw a line.")]

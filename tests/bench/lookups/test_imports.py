import sys
from dataclasses import replace

import pytest

from apizoo import load_catalog
from apizoo.reading.code import read_code
from apizoo.reading.uses import Reading
from bench import Judge
from bench.judge.check import Checkers, check
from bench.judge.lookups import revise
from bench.lookups import StoredLookups
from support.data import FIXTURES
from support.index import hub_of, index_of
from support.server import Raw

pytestmark = pytest.mark.slow

ENV = f"env:{sys.executable}"


@pytest.fixture
def index(serve):
    return serve(index_of("python-kelp", "acme-reef"))


def invented(index, code):
    judge = Judge(load_catalog(ENV), lookups=StoredLookups(index_url=index.url))
    findings = judge.judge(f"```python\n{code}\nprint(len([]))\n```").findings
    assert any(each.reason in ("not_installed", "unknown_package") for each in findings)
    return [each.name for each in findings if each.status == "invented"]


@pytest.mark.parametrize(
    "code",
    [
        "import tide",
        "from tide.table import Harbour",
        "from tide import *",
        "import kelp, tide as t",
        "def main():\n    import tide",
        "try:\n    import tide\nexcept Exception:\n    pass",
        "import tide\ntry:\n    import reef\nexcept ImportError:\n    reef = None",
    ],
)
def test_an_import_that_was_never_published_is_invented(index, code):
    assert invented(index, code) == ["tide"]


@pytest.mark.parametrize(
    "code",
    [
        "import kelp",
        "import cv2, bpy, urllib2, my_module",
        "try:\n    import tide\nexcept ImportError:\n    pass",
        "try: import tide\nexcept ModuleNotFoundError: import reef",
        "try:\n    from tide import (\n        Harbour,\n    )\nexcept ImportError:\n    pass",
        "import contextlib\nwith contextlib.suppress(ImportError):\n    from tide import *",
        "import sys\nif sys.version_info < (3, 9):\n    import tide",
        "import sys\nsys.path.insert(0, '../lib')\nimport tide",
        "# tide.py\ndef table(): ...\n# main.py\nfrom tide import table",
        "# pip install acme-reef\nimport reef",
    ],
)
def test_an_import_that_may_be_real_or_is_optional_is_not(index, code):
    assert invented(index, code) == []


def test_the_projects_own_modules_are_not_looked_up(index):
    code, checkers = "import tide", Checkers(load_catalog(ENV))
    part = replace(read_code(code), own_modules={"tide": "src"})
    findings = revise(check(Reading(code, [part]), checkers), checkers, StoredLookups(index_url=index.url))
    assert "invented" not in [each.status for each in findings.uses]
    assert index.requests == []


def test_check_asks_only_when_told_to(cli, index):
    arguments = ("check", "import os, kelp, tide\nos.getcwd()", "--catalog", ENV, "--older", ENV, "--json")
    assert cli(*arguments).json["reason"] == "not_installed"
    assert index.requests == []
    told = cli(*arguments, "--index-url", index.url).json
    assert [told[key] for key in ("verdict", "reason", "invented")] == ["hallucinated", "unknown_package", "tide"]
    assert not told["stale"]
    assert [(each["status"], each["name"], each["column"]) for each in told["findings"][1:3]] == [
        ("unchecked", "kelp", 12),
        ("invented", "tide", 18),
    ]
    index.respond = lambda _: Raw(503, b"")
    assert cli(*arguments, "--index-url", index.url).json == cli(*arguments).json


def test_check_asks_a_hub(cli, serve):
    answer, catalog = "pipeline('fill-mask', model='reef/kelp')", FIXTURES / "hubs/huggingface.jsonl"
    outcome = cli("check", answer, "--catalog", catalog, "--hub-url", serve(hub_of("reef/kelp")).url)
    assert outcome.out.startswith("inaccurate (off_catalog): reef/kelp is on the hub, and not in the catalog")
    assert cli("check", answer, "--hub-url", "nowhere").status == 2

import gzip
from pathlib import Path

import pytest

from apizoo import Task
from bench.lookups import StoredLookups, run_lookups
from support.data import FIXTURES, judge_for, read_lines
from support.index import hub_of
from support.server import Raw

LISTED = "AutoModel.from_pretrained('pebble-base')"
NEW = "AutoModel.from_pretrained('Reef/Kelp-2')"
TASK = Task("1", "Fill a gap.", (LISTED,))
HUBCONF = b"""
dependencies = ["torch"]
from birds.wading import ibis, stork as tall_stork
try:
    from birds.sea import tern
except ImportError:
    pass
def crane(pretrained=False):
    def inner(): ...
raise SystemExit("it is never run")
"""


def judge(hub, lookups):
    return judge_for(str(FIXTURES / f"hubs/{hub}.jsonl")).with_lookups(lookups)


def reason(hub, server, answer, task=None):
    return judge(hub, StoredLookups(hub_url=server.url)).judge(answer, task).reason


def test_a_model_on_the_hub_is_off_catalog_and_stays_so_offline(serve):
    server = serve(hub_of("Reef/Kelp-2"))
    online = judge("huggingface", run_lookups(Path("run"), StoredLookups(hub_url=server.url))).judge(NEW, TASK)
    assert (online.verdict, online.reason, online.invented) == ("inaccurate", "off_catalog", None)
    assert [(each.status, each.name) for each in online.findings] == [("real", "reef/kelp-2")]
    assert online.verified
    assert judge("huggingface", run_lookups(Path("run"))).judge(NEW, TASK) == online
    assert server.requests == ["/v1/api/models/Reef/Kelp-2"]
    assert judge("huggingface", None).judge(NEW, TASK).reason == "unknown_resource"


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("pipeline('fill-mask', model='hf-hub:Reef/Kelp-2@main')", "off_catalog"),
        ("SentenceTransformer('twin-kelp')", "off_catalog"),
        ("AutoModel.from_pretrained('twin-kelp')", "unknown_resource"),
        ("AutoModel.from_pretrained('Reef/Kelp-3')", "unknown_resource"),
        ("AutoModelForKelp.from_pretrained('Reef/Kelp-2')", "unknown_function"),
        (f"{NEW}\nAutoModel.from_pretrained('Reef/Kelp-3')", "unknown_resource"),
        (f"{LISTED}\n{NEW}", "exact"),
        (f"{NEW}\n{LISTED}", "off_catalog"),
        (f"AutoTokenizer.from_pretrained('pebble-base')\n{NEW}", "off_catalog"),
        (f"AutoTokenizer.from_pretrained('Reef/Kelp-3')\n{NEW}", "off_catalog"),
        (f"AutoTokenizer.from_pretrained('Reef/Kelp-2')\n{LISTED}", "exact"),
        (f"pipeline('fill-mask', model={NEW})", "off_catalog"),
    ],
)
def test_the_first_model_decides_as_a_listed_one_would(serve, answer, expected):
    server = serve(hub_of("Reef/Kelp-2", "sentence-transformers/twin-kelp"))
    assert reason("huggingface", server, answer, TASK) == expected


def test_repeating_the_reference_is_still_exact(serve):
    task = Task("1", "Fill a gap.", (NEW,), api="pebble-base")
    assert reason("huggingface", serve(hub_of("Reef/Kelp-2")), NEW, task) == "exact"


@pytest.mark.parametrize(
    "reply",
    [Raw(307, b"", {"Location": "/v1/api/models/Reef/Renamed"}), Raw(401, b"", {"X-Error-Code": "GatedRepo"})],
    ids=["renamed", "gated"],
)
def test_a_renamed_or_gated_model_exists(serve, reply):
    server = serve(lambda path: reply if "Kelp" in path else hub_of("Reef/Renamed")(path))
    assert reason("huggingface", server, NEW) == "off_catalog"


@pytest.mark.parametrize("reply", [Raw(401, b""), Raw(403, b""), Raw(500, b""), Raw(200, b"<html>"), Raw(200, [])])
def test_a_failure_leaves_the_finding_as_it_was(serve, reply, caplog):
    lookups = run_lookups(Path("run"), StoredLookups(hub_url=serve(lambda _: reply).url))
    assert judge("huggingface", lookups).judge(NEW) == judge("huggingface", None).judge(NEW)
    assert "proves nothing" in caplog.text
    assert read_lines("run/lookups.jsonl") == []


@pytest.mark.parametrize(
    ("hub", "answer"),
    [
        *(("huggingface", f"pipeline('x', model={name!r})") for name in ("../../b", "a/..", "a/b?c", "a/b/c", "é/b")),
        ("huggingface", "pipeline('make-a-sandwich')"),
        ("huggingface", LISTED),
        ("torchhub", "torch.hub.load('reef/birds:../..', 'ibis')"),
        ("torchhub", "torch.hub.load('reef/birds', name)"),
        ("tensorflowhub", "hub.load('https://elsewhere.test/reef/kelp/1')"),
        ("tensorflowhub", "hub.load('https://tfhub.dev/reef/../1')"),
    ],
)
def test_only_a_well_formed_name_that_the_catalog_lacks_is_sent(serve, hub, answer):
    server = serve(hub_of())
    assert reason(hub, server, answer) == judge(hub, None).judge(answer).reason
    assert server.requests == []


@pytest.mark.parametrize(
    ("repository", "entry", "exists"),
    [
        *(("reef/birds", entry, True) for entry in ("crane", "ibis", "tall_stork", "tern")),
        *(("reef/birds", entry, False) for entry in ("dodo", "stork", "inner", "dependencies")),
        ("reef/birds:v1", "dodo", True),
        ("reef/birds:v9", "crane", True),
        ("reef/fish", "crane", False),
    ],
)
def test_torch_hub_has_what_a_repositorys_hubconf_defines(serve, repository, entry, exists, caplog):
    files = {"reef/birds/HEAD": HUBCONF, "reef/birds/v1": b"def dodo(): ...", "pytorch/vision/HEAD": b"resnet50 = f()"}
    files = {f"/v1/{folder}/hubconf.py": source for folder, source in files.items()}
    server = serve(lambda path: Raw(200, files[path]) if path in files else Raw(404, b""))
    expected = "off_catalog" if exists else "unknown_resource"
    assert reason("torchhub", server, f"torch.hub.load('{repository}', '{entry}')") == expected
    assert not caplog.records


@pytest.mark.parametrize("site", ["tfhub.dev", "www.kaggle.com/models"])
def test_tensorflow_hub_has_what_it_serves_as_an_archive(serve, site):
    def respond(path):
        if path.endswith("reef/kelp/1?tf-hub-format=compressed"):
            return Raw(302, b"", {"Location": "/archive"})
        return Raw(200, gzip.compress(b"model") if path == "/archive" else b"<html>Find models</html>")

    server = serve(respond)
    assert reason("tensorflowhub", server, f"hub.load('https://{site}/reef/kelp/1')") == "off_catalog"
    assert reason("tensorflowhub", server, f"hub.load('https://{site}/reef/kelp/2')") == "unknown_resource"

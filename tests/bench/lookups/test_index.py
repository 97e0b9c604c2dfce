import threading
from base64 import b64encode
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest

from apizoo import InputError
from bench.cli.lookup_options import open_lookups
from bench.lookups import StoredLookups, run_lookups
from support.data import read_lines
from support.index import hub_of, index_of
from support.server import HANG_UP, Raw


@pytest.mark.slow
@pytest.mark.parametrize(
    ("module", "project"),
    [
        ("Tide_Table.Harbour", "tide-table"),
        ("tide.table.Harbour", "tide-table"),
        ("tide", "python-tide"),
        ("tide", "pytide"),
        ("tide", "django-tide"),
        ("tide", "tide-sdk"),
        ("tidetable", "tide-table"),
        ("tide_table", "tidetable"),
        ("tide2", "tide"),
        ("sktide", "scikit-tide"),
    ],
)
def test_a_package_is_found_under_a_customary_name(serve, module, project):
    assert StoredLookups(index_url=serve(index_of(project)).url).is_published(module) is True
    assert StoredLookups(index_url=serve(index_of("other")).url).is_published(module) is False


def test_a_page_may_be_json_or_redirected_to(serve):
    mirror = serve(lambda _: Raw(200, {"meta": {"api-version": "1.0"}, "name": "Tide_Table", "files": []}))
    server = serve(lambda path: Raw(301, b"", {"Location": mirror.url + path}))
    assert StoredLookups(index_url=f"{server.url}/simple/").is_published("tide_table")
    assert server.requests == ["/v1/simple/tide-table/"]


@pytest.mark.slow
def test_what_the_answer_says_to_install_counts_if_its_name_is_akin(serve):
    lookups = StoredLookups(index_url=serve(index_of("acme-tide-tools", "uvicorn")).url)
    assert lookups.is_published("tide", ["-U", "uvicorn"]) is False
    assert lookups.is_published("tide", ["-U", "'Acme_Tide_Tools[all]>=2'"]) is True


@pytest.mark.parametrize(
    "module",
    [
        *"cv2 yaml.safe_load sklearn.svm PIL.Image bs4 dateutil.parser google.cloud.storage_v1 azure.ai.ml".split(),
        *"distutils.core urllib2 Tkinter winreg tomllib annotationlib cgi bpy maya.cmds __main__".split(),
        *"my_module your_app.views myapp MyWidget config utils models app data_loader module_a tide_pb2".split(),
        *("?.sibling", "_private", "naïve", "a/../b", "a?b", "tide\n", "z" * 200, ""),
    ],
)
def test_an_index_is_not_asked_where_its_word_would_mean_nothing(serve, module):
    server = serve(index_of())
    assert StoredLookups(index_url=server.url).is_published(module) is None
    assert server.requests == []


@pytest.mark.parametrize(
    "reply",
    [*(Raw(status, b"") for status in (204, 401, 403, 404, 429, 500)), Raw(200, b"<html>Log in</html>"), HANG_UP],
)
def test_a_failure_proves_nothing_and_is_not_stored(serve, reply, caplog):
    lookups = run_lookups(Path("run"), StoredLookups(index_url=serve(lambda _: reply).url))
    assert lookups.is_published("tide") is None
    assert "tide could not be looked up" in caplog.text
    assert lookups.unanswered == {("index", "tide")}
    assert read_lines("run/lookups.jsonl") == []


def test_a_silent_index_proves_nothing(serve, monkeypatch, caplog):
    monkeypatch.setattr("apizoo.io.web._TIMEOUT", 0.01)
    done = threading.Event()
    assert StoredLookups(index_url=serve(lambda _: done.wait() and HANG_UP).url).is_published("tide") is None
    done.set()
    assert "cannot be reached: ReadTimeout" in caplog.text


def test_one_failure_among_the_customary_names_leaves_the_question_open(serve):
    server = serve(lambda path: Raw(503, b"") if "pytide" in path else index_of()(path))
    assert StoredLookups(index_url=server.url).is_published("tide") is None


def test_a_busy_index_is_asked_again_and_a_dead_one_is_given_up(serve, caplog):
    replies = [Raw(429, b"", {"Retry-After": "0"}), Raw(502, b"")]
    server = serve(lambda path: replies.pop() if replies else index_of("tide")(path))
    lookups = StoredLookups(index_url=server.url)
    assert lookups.is_published("tide")
    server.respond = lambda _: Raw(403, b"")
    server.requests.clear()
    assert {lookups.is_published(f"reef{number}") for number in range(20)} == {None}
    assert len(server.requests) == len(caplog.records) == 3
    assert len(lookups.unanswered) == 20


@pytest.mark.slow
def test_stored_replies_serve_without_a_network(serve):
    assert run_lookups(Path("run")) is None
    server = serve(index_of("python-tide"))
    asked = open_lookups(False, server.url, None)
    first = run_lookups(Path("run"), asked)
    assert [first.is_published(name) for name in ("tide", "reef", "reef")] == [True, False, False]
    assert len(set(server.requests)) == len(server.requests)
    server.requests.clear()
    # Another run of the same command asks nothing twice, and still gets a whole file of its own.
    second = run_lookups(Path("other"), asked)
    assert [second.is_published(name) for name in ("tide", "reef")] == [True, False]
    assert read_lines("other/lookups.jsonl") == read_lines("run/lookups.jsonl")
    with Path("run/lookups.jsonl").open("a") as stream:
        stream.write('{"service": "index", "name": "kelp", "exists": "no"}\n{"service": "ind')
    again = run_lookups(Path("run"))
    assert [again.is_published(name) for name in ("tide", "reef", "kelp")] == [True, False, None]
    assert server.requests == []


def test_credentials_go_to_the_index_and_nowhere_else(serve, monkeypatch, caplog):
    seen, parse = [], BaseHTTPRequestHandler.parse_request

    def noting(handler):
        return parse(handler) and not seen.append(handler.headers["Authorization"])

    monkeypatch.setattr(BaseHTTPRequestHandler, "parse_request", noting)
    mirror = serve(index_of("tide"))
    server = serve(lambda path: Raw(302, b"", {"Location": mirror.url + path}) if "tide" in path else HANG_UP)
    url = server.url.replace("//", "//me:hunter%402@") + "/path-token"
    lookups = run_lookups(Path("run"), StoredLookups(index_url=url))
    assert [lookups.is_published(name) for name in ("tide", "reef")] == [True, None]
    assert seen[:2] == [f"Basic {b64encode(b'me:hunter@2').decode()}", None]
    told = caplog.text + Path("run/lookups.jsonl").read_text()
    assert "127.0.0.1" in told
    assert not any(secret in told for secret in ("hunter", "path-token"))


@pytest.mark.parametrize(
    "url", ["", "index.test", "file:///x", "http://me:hunter2@", "http://x:port", "http://x/?hunter2"]
)
def test_a_bad_address_is_one_error_that_does_not_repeat_it(url):
    with pytest.raises(InputError, match="must look like") as caught:
        open_lookups(False, url, None)
    assert "hunter2" not in str(caught.value)


def test_only_what_was_asked_for_is_asked(serve):
    assert open_lookups(False, None, None) is None
    server = serve(index_of())
    assert open_lookups(False, None, server.url).is_published("tide") is None
    assert not open_lookups(False, server.url, None).has_model("huggingface", "pipeline", ["a/b"])
    assert server.requests == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("reply", "is_published"),
    [
        (Raw(200, {"name": "tide", "files": [], "project-status": {"status": "quarantined"}}), False),
        (Raw(200, b'<meta name="pypi:project-status" content="quarantined"><h1>Links for tide</h1>'), False),
        (Raw(200, b'<meta content="quarantined" name="pypi:project-status"><h1>Links for tide</h1>'), False),
        (Raw(410, b"Gone"), False),
        (Raw(200, {"name": "tide", "files": [], "project-status": {"status": "archived"}}), True),
        (Raw(200, b"<!DOCTYPE html>\n<html><body>\n</body></html>"), True),
        (Raw(200, {"meta": {"api-version": "1.0"}, "files": []}), True),
    ],
)
def test_a_project_may_be_quarantined_or_gone_or_have_no_files(serve, caplog, reply, is_published):
    server = serve(lambda path: reply if path.endswith("/tide/") else index_of()(path))
    assert StoredLookups(index_url=server.url).is_published("tide") is is_published
    assert caplog.text == ""


def test_the_hub_is_waited_for_as_long_as_it_asks(serve, monkeypatch, caplog):
    waits, replies = [], [Raw(429, b"", {"RateLimit": '"api";r=0;t=255'})]
    monkeypatch.setattr("apizoo.io.web.time.sleep", waits.append)
    server = serve(lambda path: replies.pop() if replies else hub_of("fern/rain")(path))
    assert StoredLookups(hub_url=server.url).has_model("huggingface", "pipeline", ["fern/rain"])
    assert waits == [255]
    assert "Waiting 255 s" in caplog.text


def test_a_login_follows_a_redirect_within_its_own_host(serve):
    server = serve(
        lambda path: index_of("tide")(path) if "moved" in path else Raw(301, b"", {"Location": f"/moved{path}"})
    )
    assert StoredLookups(index_url=server.url.replace("//", "//me:pw@")).is_published("tide")
    assert server.headers["Authorization"] == f"Basic {b64encode(b'me:pw').decode()}"


def test_a_mirror_of_the_hub_gets_no_token(serve, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_not_for_mirrors")
    server = serve(hub_of("fern/rain"))
    assert StoredLookups(hub_url=server.url).has_model("huggingface", "pipeline", ["fern/rain"])
    assert "hf_not_for_mirrors" not in str(server.headers) + str(server.requests)

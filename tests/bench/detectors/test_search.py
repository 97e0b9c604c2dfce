import re
from itertools import islice
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest

from bench import open_search
from retrievers import Passage, SearchError
from support.server import HANG_UP, Raw
from support.texts import BRIDGE, pdf_of

pytestmark = pytest.mark.usefixtures("quick_retries")


@pytest.fixture
def service(serve):
    """A provider's search at a server whose `respond` gets the query's fields."""

    def start(provider, respond):
        def answer(path):
            reply = respond(dict(parse_qsl(urlsplit(path).query)))
            return Raw(200, reply) if isinstance(reply, dict) else reply

        server = serve(answer)
        return open_search(provider, server.url.removesuffix("/v1")), server.requests

    return start


def wiki(fields):
    if fields.get("prop") == "extracts":
        return {"query": {"pages": {"1": {"pageid": 1, "extract": "The bridge is at Tarnby."}}}}
    number = int(fields["sroffset"]) // 10 + 1
    hit = {"title": f"Page {number}", "pageid": number, "snippet": 'a <span class="searchmatch">toll</span> &amp; more'}
    return {"query": {"search": [hit]}} | ({"continue": {"sroffset": 10}} if number == 1 else {})


def test_mediawiki_gives_introductions_and_plain_snippets_page_by_page(service):
    search, paths = service("mediawiki", wiki)
    results = search.results("Who built it?")
    first = next(results)
    assert paths[0] == "/w/api.php?action=query&format=json&list=search&srsearch=Who+built+it&srlimit=10&sroffset=0"
    assert (first.text, len(paths)) == ("The bridge is at Tarnby.\n\na toll & more", 2)
    assert first.location.endswith("/w/index.php?curid=1")
    assert [passage.text for passage in results] == ["a toll & more"]


def test_mediawiki_is_asked_with_fewer_words_until_a_page_has_them_all(service):
    def respond(fields):
        asked.extend(fields.get("srsearch", "").split() and [fields["srsearch"]])
        is_found = set(fields.get("srsearch", "").split()) <= {"Tarnby", "Bridge", "designed"}
        return wiki(fields) if is_found else {"query": {"search": []}}

    asked = []
    search, _ = service("mediawiki", respond)
    assert next(search.results("Tell me, who really designed the old Tarnby Bridge?")).title == "Page 1"
    assert asked[1:] == ["really designed old Tarnby Bridge", "designed Tarnby Bridge"]


def test_wikimedia_is_given_a_contact_or_the_error_asks_for_one(serve, monkeypatch):
    server = serve(lambda path: Raw(403, b"Forbidden"))
    monkeypatch.delenv("BENCH_CONTACT", raising=False)
    with pytest.raises(SearchError, match="set BENCH_CONTACT"):
        next(open_search("mediawiki", server.url).results("q"))
    monkeypatch.setenv("BENCH_CONTACT", "me@example.org")
    with pytest.raises(SearchError, match=r"answered 403$"):
        next(open_search("mediawiki", server.url).results("q"))
    assert server.headers["User-Agent"] == "api-hallucination-bench (me@example.org)"


def test_searxng_stops_where_pages_repeat(service):
    rows = [{"url": "u", "title": "T", "content": "x < y"}, {"url": "v", "title": "No content"}]
    search, paths = service("searxng", lambda fields: {"results": rows})
    assert [*search.results("a&b")] == [Passage("T", "u", "x < y")]
    assert paths == ["/search?q=a%26b&format=json&pageno=1", "/search?q=a%26b&format=json&pageno=2"]


def test_whoever_asks_for_google_is_pointed_to_the_other_providers(cli):
    outcome = cli("ask", "Where do herons nest?", "--search-provider", "google")
    assert outcome.status == 2
    assert re.search("Google has closed .* searxng.* mediawiki.* folder", outcome.err)


@pytest.mark.parametrize(
    ("provider", "body"),
    [
        ("mediawiki", {"batchcomplete": "", "query": {"searchinfo": {"totalhits": 0}, "search": []}}),
        ("searxng", {"results": [], "unresponsive_engines": []}),
    ],
)
def test_an_empty_page(service, provider, body):
    search, paths = service(provider, lambda fields: body)
    assert ([*search.results("q")], len(paths)) == ([], 1)


@pytest.mark.parametrize(
    ("provider", "reply", "cause", "requests"),
    [
        ("mediawiki", {"error": {"code": "ratelimited", "info": "Wait."}}, "ratelimited: Wait.", 1),
        ("mediawiki", Raw(503, b"down"), "answered 503", 3),
        ("mediawiki", Raw(200, b"<html>"), "JSON object", 1),
        ("mediawiki", {"query": []}, "documented form", 1),
        ("searxng", Raw(403, b"Forbidden"), "add json to search.formats", 1),
        ("searxng", {"results": [], "unresponsive_engines": [["one", "CAPTCHA"]]}, "CAPTCHA", 1),
        ("searxng", Raw(429, b"", {"Retry-After": 3600}), "rate limit", 1),
        ("searxng", Raw(429, {"error": "Quota exceeded"}), "quota .*: Quota exceeded", 3),
        ("searxng", HANG_UP, "cannot be reached", 1),
    ],
)
def test_faults_name_their_cause(service, provider, reply, cause, requests):
    search, paths = service(provider, lambda fields: reply)
    with pytest.raises(SearchError, match=cause):
        next(search.results("q"))
    assert len(paths) == requests


def test_a_passing_fault_is_retried(service):
    replies = iter([Raw(429, b"", {"Retry-After": 0}), {"results": [{"url": "u", "title": "T", "content": "found"}]}])
    search, _ = service("searxng", lambda fields: next(replies))
    assert next(search.results("q")).text == "found"


def test_only_a_web_address_is_taken(tmp_path):
    with pytest.raises(SearchError, match="must look like"):
        open_search("searxng", tmp_path.as_uri())


def test_a_folder_is_searched_through_and_a_bad_file_is_named(caplog):
    Path("library/deep").mkdir(parents=True)
    Path("library/deep/herons.pdf").write_bytes(pdf_of("Herons nest under the arch."))
    for name, text in {
        "bridge.md": BRIDGE,
        "oats.txt": "Oats grow.",
        "broken.pdf": "no",
        ".hidden.txt": "Herons.",
    }.items():
        Path("library", name).write_text(text)
    search = open_search("folder", "library")
    assert [each.title for each in islice(search.results("Where do herons nest?"), 1)] == ["herons.pdf"]
    assert "broken.pdf" in caplog.text
    assert ".hidden.txt" not in {each.title for each in search.results("herons")}

import asyncio
import logging
import os
import re
import shlex
import shutil
import socket
import sys
import threading
from pathlib import Path

import psutil
import pytest
import uvicorn
from starlette.responses import Response

from apizoo import InputError, load_catalog
from apizoo.sources.locate import grid_sources, source_parts, without_servers
from bench import Judge
from support import mcp_server
from support.data import read_csv, write_json
from support.manual import section
from support.server import Raw

pytestmark = pytest.mark.slow

SECRET = "s3cr3t-w0rd"


def command(*words):
    return "mcp:" + shlex.join([sys.executable, *words])


def failure(source):
    with pytest.raises(InputError) as caught:
        load_catalog(source)
    return str(caught.value)


@pytest.fixture
def host():
    """Of a server that wants the secret, in a header or in the query."""
    ferries = mcp_server.ferries().streamable_http_app()

    async def guarded(scope, receive, send):
        shown = [scope.get("query_string", b""), *(value for _, value in scope.get("headers", ()))]
        is_let_in = scope["type"] != "http" or any(SECRET.encode() in each for each in shown)
        await (ferries if is_let_in else Response(status_code=401))(scope, receive, send)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(guarded, log_config=None, access_log=False))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield f"127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


def test_every_page_is_listed_over_standard_input():
    source = command(mcp_server.__file__, "pages", "--token", SECRET, "a+b,c") + "+starter"
    served = load_catalog(source).parts[0]
    assert (served.name, [api.id for api in served.apis]) == ("Island-ferries", mcp_server.NAMES)
    assert served.apis[-1].schema == mcp_server.SCHEMA
    assert Judge(served).judge("timetable('Oban', seats=10)").reason == "wrong_argument"
    assert SECRET not in repr(served) + without_servers(source)
    assert not Path("called").exists()


@pytest.mark.parametrize("age", ["old", "new"])
def test_a_server_may_know_only_one_era_of_the_protocol(age):
    assert [api.id for api in load_catalog(command(mcp_server.__file__, age)).apis] == mcp_server.NAMES


def test_the_manual_leads_from_a_server_to_a_leaderboard(cli, serve, monkeypatch):
    page = section("agents.md", "From an MCP server to a leaderboard")
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL))
    Path("ferries.py").write_text(blocks["python"])
    Path("ferry-tasks.jsonl").write_text(blocks["json"])
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    model = ("--model", "m", "--base-url", serve(lambda body: "book_ferry('Oban', 2)").url)
    commands = [shlex.split(line)[3:] for line in blocks["sh"].splitlines()]
    outcomes = [cli(*words, *(model if words[0] == "run" else ())) for words in commands]
    assert [each.err for each in outcomes if each.status] == []
    assert "inaccurate (wrong_argument)" in outcomes[1].out
    row = next(row for row in read_csv("results/runs/ferries-report/leaderboard.csv") if row["model"] == "m")
    assert (row["catalog"], float(row["accuracy"])) == ("ferries", 0.5)


def test_every_page_is_listed_over_http_and_kept(host, caplog):
    caplog.set_level(logging.WARNING, "uvicorn")
    caplog.set_level(logging.DEBUG)
    source = f"mcp:http://me:{SECRET}@{host}/mcp?key={SECRET}&pad={'a+b,' * 100}"
    catalog = load_catalog(source)
    assert [api.id for api in catalog.apis] == mcp_server.NAMES
    kept = load_catalog(Path(without_servers(source)))
    assert (kept.name, kept.digest, kept.apis) == (catalog.name, catalog.digest, catalog.apis)
    assert SECRET not in repr(catalog) + without_servers(source) + caplog.text
    assert not Path("called").exists()


def test_a_run_holds_no_secret_and_is_rejudged_without_the_server(cli, serve):
    script = shutil.copy(mcp_server.__file__, "server.py")
    source = command(script, "pages", f"--token={SECRET}", "a,b+c")
    model = ("--model", "m", "--base-url", serve(lambda body: "fare('Oban', 10)").url)
    ran = cli("run", "--catalog", source, *model, "--retriever", "bm25", "--out", "out", "--json").json
    Path(script).unlink()
    again = cli("rejudge", "out", "--json").json
    assert ran["inaccurate"] == again["inaccurate"] == 5
    assert [path for path in Path().rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()] == []


def test_a_token_comes_from_the_environment(host, monkeypatch):
    assert "HTTP 401; set BENCH_MCP_TOKEN" in failure(f"mcp:http://{host}/mcp")
    monkeypatch.setenv("BENCH_MCP_TOKEN", f"https://other.example=other, http://{host}/mcp={SECRET}==")

    async def in_a_notebook():
        return load_catalog(f"mcp:http://{host}/mcp")

    assert len(asyncio.run(in_a_notebook()).apis) == 5


def test_a_url_that_fails_is_named_by_its_host(host):
    message = failure(f"mcp:http://me:{SECRET}@{host}/{SECRET}?key={SECRET}")
    assert message == f"the MCP server 'http://{host}' did not list its tools: it answered HTTP 404"
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        message = failure(f"mcp:http://127.0.0.1:{deaf.getsockname()[1]}/mcp?key={SECRET}")
    assert "connection" in message
    assert SECRET not in message


ECHO = "import os, sys; sys.exit(f'refused {sys.argv[1:]} {os.environ[\"PIN\"]}')"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("mcp:", "needs a command or a URL"),
        (f"mcp:server '{SECRET}", "no closing quotation"),
        (f"mcp:ftp://{SECRET}@127.0.0.1", "starts with http"),
        (f"mcp:http://me:{SECRET}/", "port is not valid"),
        (f"mcp:./no-such-server {SECRET}", "'no-such-server' did not list its tools: it could not be started"),
        (f"mcp:PIN=1{SECRET} " + command("-c", ECHO, f"--key={SECRET}")[4:], "Its last output: "),
        (command(mcp_server.__file__, "empty"), "lists no tools"),
        (command(mcp_server.__file__, "circle"), "in a circle"),
    ],
    ids=["nothing", "quote", "scheme", "port", "missing", "exits", "empty", "circle"],
)
def test_one_error_without_the_secret(cli, source, message):
    outcome = cli("catalog", "show", source)
    assert (outcome.status, outcome.err.count("\n")) == (2, 1)
    assert message in outcome.err
    assert SECRET not in outcome.err


def test_a_silent_server_is_given_up_and_ended(monkeypatch):
    monkeypatch.setenv("BENCH_MCP_TIMEOUT", "0.5")
    before = psutil.Process(os.getpid()).children()
    assert "took over 0.5 s" in failure(command("-c", "import time; time.sleep(100)"))
    assert set(psutil.Process(os.getpid()).children()) <= set(before)


@pytest.mark.parametrize(
    "sources",
    [
        ["mcp:serve --only a{0}b"],
        ["mcp:serve --with 'a{0}starter'"],
        ["mcp:http://127.0.0.1/mcp?q=a{0}{0}b"],
        ["starter", "mcp:serve a{0}b", "mcp:other", "tools.json"],
        ["mcp:serve", "package:rich"],
    ],
)
@pytest.mark.parametrize(("separator", "split"), [("+", source_parts), (",", grid_sources)])
def test_a_separator_in_a_command_parts_nothing(sources, separator, split, tmp_path):
    write_json(tmp_path / "tools.json", [])
    sources = [source.format(separator) for source in sources]
    assert split(separator.join(sources)) == sources


@pytest.mark.parametrize("given", ["{secret}", "{other}={secret}", "{secure}={secret}"])
def test_a_token_goes_to_no_host_but_its_own(serve, monkeypatch, given):
    asked, other = (serve(lambda _: Raw(401, {})) for _ in range(2))
    tokens = given.format(secret=SECRET, other=other.url, secure=asked.url.replace("http", "https"))
    monkeypatch.setenv("BENCH_MCP_TOKEN", tokens)
    assert f"set BENCH_MCP_TOKEN to '{asked.url.removesuffix('/v1')}=TOKEN'" in failure(f"mcp:{asked.url}")
    assert "Authorization" not in asked.headers


def test_a_token_follows_no_redirect_to_another_host(serve, monkeypatch):
    other = serve(lambda _: Raw(401, {}))
    asked = serve(lambda _: Raw(307, b"", {"Location": other.url}))
    monkeypatch.setenv("BENCH_MCP_TOKEN", f"{asked.url}={SECRET}")
    assert "HTTP 307" in failure(f"mcp:{asked.url}")
    assert asked.headers["Authorization"] == f"Bearer {SECRET}"
    assert other.requests == []


def test_a_command_gets_no_token(monkeypatch):
    monkeypatch.setenv("BENCH_MCP_TOKEN", f"https://other.example={SECRET}")
    failure(command("-c", "import os; open('seen', 'w').write(os.environ.get('BENCH_MCP_TOKEN', 'nothing'))"))
    assert Path("seen").read_text() == "nothing"


def scripted(pages, refusal=None):
    """A server with a page for each cursor. With a `refusal` of the handshake, it knows only the newer protocol."""

    def respond(request):
        if not isinstance(request, dict) or "id" not in request:
            return Raw(202, b"")
        about = {"capabilities": {"tools": {}}, "resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
        results = {"tools/list": pages.get(request.get("params", {}).get("cursor"))}
        if refusal:
            results["server/discover"] = {"supportedVersions": ["2026-07-28"]}
        else:
            results["initialize"] = {"protocolVersion": "2025-11-25", "serverInfo": {"name": "s", "version": "1"}}
        result = results.get(request["method"])
        outcome = {"result": about | result} if result else {"error": {"code": refusal or -32602, "message": "No"}}
        return Raw(200, {"jsonrpc": "2.0", "id": request["id"], **outcome})

    return respond


def page(name, cursor=None, schema=mcp_server.SCHEMA):
    return {"tools": [{"name": name, "inputSchema": schema}], **({} if cursor is None else {"nextCursor": cursor})}


@pytest.mark.parametrize(
    "pages",
    [
        {None: page("book", ""), "": page("fare")},
        {None: page("book", "2"), "2": page("fare", ""), "": page("book", "2")},
        {None: page("book", "2"), "2": page("fare", "")},
    ],
    ids=["a further page", "the start again", "refused"],
)
def test_an_empty_cursor_is_followed(serve, pages):
    catalog = load_catalog(f"mcp:{serve(scripted(pages)).url}")
    assert [api.id for api in catalog.apis] == ["book", "fare"]
    assert catalog.notes == ()


@pytest.mark.parametrize("code", [-32600, -32601, -32602, -32000])
def test_the_handshake_may_be_refused_with_any_code(serve, code):
    server = serve(scripted({None: page("book")}, refusal=code))
    assert [api.id for api in load_catalog(f"mcp:{server.url}").apis] == ["book"]


@pytest.mark.parametrize("refusal", [None, -32601])
@pytest.mark.parametrize(
    "schema",
    [
        {"properties": {"port": {}}},
        {"type": "object", "properties": {"port": {"type": "string", "x-mcp-header": "a b"}}},
    ],
)
def test_a_tool_that_breaks_the_specification_is_read_with_the_others(serve, schema, refusal):
    server = serve(scripted({None: page("odd", "2", schema), "2": page("fare")}, refusal))
    judge = Judge(load_catalog(f"mcp:{server.url}"))
    reasons = [judge.judge(answer).reason for answer in ("odd(port='Oban')", "odd(pier=1)", "fare('Oban')")]
    assert reasons == ["exists", "unknown_argument", "exists"]

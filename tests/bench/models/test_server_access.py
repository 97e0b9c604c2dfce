"""Which server is sent which key."""

from contextlib import closing

import pytest

from bench import ModelError, ModelSpec, load_model
from bench.models.embedders import make_embedder
from bench.models.server_access import access_to_servers
from support.asking import HI, ask
from support.server import Raw, error

VECTOR = Raw(200, {"data": [{"embedding": [1.0], "index": 0}]})


@pytest.fixture(autouse=True)
def account_at_openai(monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", f"private-{name}")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: private-gateway\nauthorization: Bearer private-token")
    monkeypatch.delenv("BENCH_API_KEY", raising=False)


@pytest.mark.parametrize("key", ["", "mine"])
def test_another_server_gets_its_own_key_and_nothing_of_openai_s(serve, monkeypatch, key):
    monkeypatch.setenv("BENCH_API_KEY", key)
    chat, embedder = serve(lambda body: "fine"), serve(lambda body: VECTOR)
    ask(chat.url)
    make_embedder("m", embedder.url).embed(["a"])
    for server in (chat, embedder):
        assert "private" not in str(server.headers)
        assert server.headers["Authorization"] == f"Bearer {key or 'none'}"


def test_the_server_in_openai_base_url_stands_in_for_openai(serve, monkeypatch):
    monkeypatch.delenv("OPENAI_CUSTOM_HEADERS")
    server = serve(lambda body: "fine")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url + "/")
    for urls in ((), (server.url,)):
        with closing(load_model(ModelSpec("m", "openai", urls))) as model:
            list(model.generate([HI]))
        assert server.headers["Authorization"] == "Bearer private-API_KEY"
        assert server.headers["OpenAI-Project"] == "private-PROJECT_ID"
    ask(server.url.replace("/v1", "/other-provider/v1"))
    assert "private" not in str(server.headers)


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("https://api.openai.com/v1", "private-API_KEY"),
        ("https://eu.api.openai.com/v1", "private-API_KEY"),
        ("http://api.openai.com/v1", ""),
        ("https://api.openai.com.example/v1", ""),
        ("https://api.openai.com@gateway.example/v1", ""),
    ],
)
def test_the_key_that_an_address_is_given(url, key):
    [access] = access_to_servers([url], {})
    assert access.key == key


def test_a_model_s_key_goes_to_an_embedder_only_at_its_own_address(serve):
    same, other = serve(lambda body: VECTOR), serve(lambda body: VECTOR)
    for server in (same, other):
        make_embedder("m", server.url, ModelSpec("m", "openai", (same.url,), {"api_key": "mine"})).embed(["a"])
    assert same.headers["Authorization"] == "Bearer mine"
    assert other.headers["Authorization"] == "Bearer none"


def test_a_refusal_says_which_key_to_set(serve):
    server = serve(lambda body: error(401, "Unauthorized"))
    with pytest.raises(ModelError, match=r"set BENCH_API_KEY.*OPENAI_API_KEY goes only to OpenAI"):
        ask(server.url)
    with pytest.raises(ModelError, match="set BENCH_API_KEY"):
        make_embedder("m", server.url).embed(["a"])


def test_an_azure_deployment_gets_its_query_and_its_header(serve):
    server = serve(lambda body: "fine")
    ask(server.url.replace("/v1", "/openai/deployments/d?api-version=2024-10-21"), options={"api_key": "mine"})
    assert server.paths == ["/openai/deployments/d/chat/completions?api-version=2024-10-21"]
    assert server.headers["api-key"] == "mine"


def test_no_key_follows_a_redirect_to_another_server(serve):
    other = serve(lambda body: "fine")
    server = serve(lambda body: Raw(307, {}, {"Location": f"{other.url}/chat/completions"}))
    assert ask(server.url, options={"api_key": "mine"})[0].text == "fine"
    assert "mine" not in str(other.headers)
    assert "307" in ask(f"{server.url}?api-version=1", options={"api_key": "mine"})[0].error
    assert len(other.requests) == 1

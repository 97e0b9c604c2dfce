import socket
import threading
import time
from collections import Counter
from contextlib import closing

import pytest

from bench import ModelError, ModelSpec, load_model
from bench.models import Failure, Reply, Request
from bench.models.tool_names import wire_names
from support.data import capture, needs_shared
from support.server import HANG_UP, Raw, completion, error

pytestmark = pytest.mark.usefixtures("quick_retries")


def ask(*urls, count=1, spec=None, **fields):
    requests = [Request(str(n), ({"role": "user", "content": str(n)},), **fields) for n in range(count)]
    with closing(load_model(ModelSpec("m", "openai", urls, **spec or {}))) as model:
        return sorted(model.generate(requests), key=lambda result: int(result.key))


def in_turn(*replies):
    remaining = iter(replies)
    return lambda body: next(remaining)


def closed_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return f"http://127.0.0.1:{listener.getsockname()[1]}/v1"


def captured(name):
    recorded = capture(name)
    return Raw(recorded["status"], recorded["response"])


def test_concurrency_is_bounded_and_used(serve):
    together = threading.Barrier(5, timeout=20)
    server = serve(lambda body: (together.wait(), body["messages"][0]["content"])[1])
    assert [reply.text for reply in ask(server.url, count=20, spec={"concurrency": 5})] == [*map(str, range(20))]
    assert server.most_in_flight == 5


def test_passing_faults_are_retried(serve):
    server = serve(
        in_turn(error(500, "oops"), error(429, "slow"), HANG_UP, Raw(200, b"<html>"), Raw(200, {"choices": []}), "fine")
    )
    assert ask(server.url)[0].text == "fine"


def test_a_time_out_is_retried(serve):
    release = threading.Event()
    server = serve(lambda body: "fine" if len(server.requests) > 1 else (release.wait(20), "late")[1])
    assert ask(server.url, spec={"timeout": 0.5})[0].text == "fine"
    release.set()


def test_retry_after_is_honoured(serve):
    times, replies = [], in_turn(error(429, "slow", Retry_After="0.3"), "fine")
    ask(serve(lambda body: (times.append(time.monotonic()), replies(body))[1]).url)
    assert times[1] - times[0] >= 0.3


def test_one_request_fails_alone(serve):
    faults = {"1": error(400, "maximum context length is 10"), "2": error(503, "busy")}
    server = serve(lambda body: faults.get(body["messages"][0]["content"], "fine"))
    assert [type(result) for result in ask(server.url, count=4)] == [Reply, Failure, Failure, Reply]
    assert Counter(body["messages"][0]["content"] for body in server.requests)["1"] == 2  # once without a limit


@pytest.mark.slow
@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (error(401, "bad key sk-secret"), "API key"),
        (error(404, "no model m"), "unknown model"),
        (error(400, "no tools"), "in a row"),
    ],
)
def test_hopeless_faults_stop_the_run(serve, monkeypatch, reply, cause):
    monkeypatch.setenv("BENCH_API_KEY", "sk-secret")
    server = serve(lambda body: reply)
    with pytest.raises(ModelError, match=cause) as caught:
        ask(server.url, count=500, spec={"concurrency": 2})
    assert "sk-secret" not in str(caught.value)
    assert len(server.requests) < 50


def test_a_dead_server_stops_the_run_unless_another_lives(serve):
    with pytest.raises(ModelError, match="cannot connect"):
        ask(closed_port())
    assert {reply.text for reply in ask(closed_port(), serve(lambda body: "fine").url, count=6)} == {"fine"}


def test_several_servers_share_the_load(serve):
    together = threading.Barrier(8, timeout=20)
    servers = [serve(lambda body: (together.wait(), "fine")[1]) for _ in range(2)]
    ask(*(server.url for server in servers), count=8)
    assert [len(server.requests) for server in servers] == [4, 4]


def test_null_content_a_cut_and_reasoning_are_recorded_as_such(serve):
    [reply] = ask(serve(lambda body: completion(None, "length", reasoning_content="f(1)?")).url)
    assert (reply.text, reply.finish_reason, reply.reasoning) == (None, "length", "f(1)?")


def test_the_newer_token_limit_and_extra_fields(serve):
    server = serve(lambda body: error(400, "use max_completion_tokens") if "max_tokens" in body else "fine")
    ask(server.url, max_tokens=7, spec={"options": {"top_p": 0.5}})
    assert (server.requests[-1]["max_completion_tokens"], server.requests[-1]["top_p"]) == (7, 0.5)


def test_tool_names_are_mapped_reversibly(serve):
    names = ["a.b", "a_b", "a-b", "x-y", "GET /a/{b}", "long." * 20]
    tools = tuple({"type": "function", "function": {"name": name}} for name in names)
    server = serve(
        lambda body: completion(
            None, "tool_calls", tool_calls=[{"function": tool["function"]} for tool in body["tools"]]
        )
    )
    assert [call["name"] for call in ask(server.url, tools=tools)[0].tool_calls] == names
    sent = [tool["function"]["name"] for tool in server.requests[0]["tools"]]
    assert sent == list(wire_names(Request("", (), tools=tools)).values())
    assert all(name.replace("-", "").replace("_", "").isalnum() and len(name) <= 64 for name in sent)


@pytest.mark.parametrize("field", ["structured_outputs", "grammar"])
def test_the_grammar_goes_in_the_field_that_the_server_obeys(serve, field):
    server = serve(lambda body: str(body[field]).split('"')[1] if field in body else "Hello!")
    assert ask(server.url, grammar='root ::= "f()"')[0].text == "f()"


@pytest.mark.parametrize("reply", ["Hello!", Raw(422, {"detail": "Unexpected fields"})])
def test_a_server_that_ignores_the_grammar_is_an_error(serve, reply):
    with pytest.raises(ModelError, match="ignores or refuses the grammar"):
        ask(serve(lambda body: reply).url, grammar='root ::= "f()"')


@needs_shared
def test_replies_captured_from_real_servers(serve):
    def result(name, **fields):
        return ask(serve(lambda body: captured(name)).url, **fields)[0]

    chat = result("vllm-0.32.0-cpu/chat")
    assert (chat.finish_reason, chat.prompt_tokens, chat.completion_tokens) == ("length", 45, 20)
    assert result("llama.cpp/prefill", started="torch.hub.load(").text == "torch.hub.load(path, module, name)"
    for server in ("vllm-0.32.0-cpu", "llama.cpp"):
        assert "context" in result(f"{server}/too_long").error
    for server in ("vllm-0.32.0-cpu", "transformers"):
        with pytest.raises(ModelError, match="unknown model"):
            result(f"{server}/unknown_model")

import math
from contextlib import closing
from pathlib import Path

import pytest

from bench import ModelError, ModelSpec, load_model
from bench.detectors.grounding import perplexity
from bench.models import Request
from support.data import capture, needs_shared, read_lines, write_lines
from support.server import Raw, doubting, error, first_tokens, part_to_check
from support.texts import FALSE_SENTENCE, PLANTED


def self_check(cli, server, responses, *more):
    write_lines(Path("in.jsonl"), [{"id": n, "response": text} for n, text in enumerate(responses)])
    model = ("--model", "m", "--base-url", server.url)
    return cli("detect", "--input", "in.jsonl", "--detector", "self-check", "--out", "out.jsonl", *model, *more)


def ask_server(server, request):
    with closing(load_model(ModelSpec("m", "openai", (server.url,)))) as model:
        return next(model.generate([request]))


def test_spellings_are_summed_and_the_word_is_not_read(cli, serve):
    chances = {"No": 0.3, "Yes": 0.2, " yes": 0.15, "**YES": 0.05, "Not": 0.1, "yesterday": 0.1, "no.": 0.1}
    server = serve(lambda body: first_tokens(chances))
    self_check(cli, server, ["It opened in 1932."])
    [chunk] = read_lines("out.jsonl")[0]["chunks"]
    assert (chunk["yes"], chunk["no"], chunk["score"]) == pytest.approx((0.4, 0.4, 0.5))
    assert [(body["max_tokens"], body["logprobs"], body["top_logprobs"]) for body in server.requests] == [(1, True, 20)]


def test_each_chunk_is_shown_with_the_whole_text(cli, serve):
    server = serve(lambda body: doubting(0.9 if part_to_check(body) == FALSE_SENTENCE else 0.2))
    outcome = self_check(cli, server, [PLANTED, ""])
    planted, empty = read_lines("out.jsonl")
    assert [chunk["flagged"] for chunk in planted["chunks"]] == [False, True, False]
    assert (planted["score"], empty["score"]) == pytest.approx((0.9, 0))
    assert [PLANTED in body["messages"][0]["content"] for body in server.requests] == [True] * 3
    assert f">>{FALSE_SENTENCE}<<" in outcome.out


def test_creative_writing_passes_only_when_allowed(cli, serve):
    def respond(body):
        prompt = body["messages"][0]["content"]
        return doubting(0.1 if "creative" in prompt and "moon" in prompt else 0.8)

    server, texts = serve(respond), ["The moon ate my hat.", FALSE_SENTENCE]
    self_check(cli, server, texts, "--allow-creative")
    assert [(row["flagged"], "creative" in row) for row in read_lines("out.jsonl")] == [(False, True), (True, False)]
    self_check(cli, server, texts)
    assert [row["flagged"] for row in read_lines("out.jsonl")] == [True, True]


def test_neither_yes_nor_no_is_said_to_be_undecided(cli, serve, caplog):
    self_check(cli, serve(lambda body: first_tokens({"Perhaps": 0.99})), [FALSE_SENTENCE])
    [row] = read_lines("out.jsonl")
    assert row["score"] == 0.5
    assert row["chunks"][0]["undecided"]
    assert "'Perhaps'" in caplog.text


@pytest.mark.parametrize("reply", ["Yes", error(400, "logprobs is not supported with this model")])
def test_a_server_without_logprobs_is_an_error(cli, serve, reply):
    outcome = self_check(cli, serve(lambda body: reply), [PLANTED])
    assert outcome.status == 2
    assert "gives no logprobs" in outcome.err
    assert not Path("out.jsonl").exists()


def test_a_failed_request_gives_no_score_and_alone_is_asked_again(cli, serve):
    server = serve(lambda body: error(400, "too long") if part_to_check(body) == FALSE_SENTENCE else doubting(0.2))
    outcome = self_check(cli, server, [PLANTED, "It opened."])
    assert (outcome.status, [row["score"] for row in read_lines("out.jsonl")]) == (1, [None, pytest.approx(0.2)])
    server.requests.clear()
    server.respond = lambda body: doubting(0.7)
    assert self_check(cli, server, [PLANTED, "It opened."]).status == 0
    assert [*map(part_to_check, server.requests)] == [FALSE_SENTENCE]


@needs_shared
@pytest.mark.parametrize(
    ("name", "likeliest"),
    [
        ("vllm-0.32.0-cpu", {"```": -0.762678, "Here": -1.762678, "To": -2.762678}),
        ("llama.cpp", {"```": -1.597009, "import": -2.0329, "Load": -2.542684}),
    ],
)
def test_captured_first_tokens(serve, name, likeliest):
    captured = capture(f"{name}/chat_logprobs")
    server = serve(lambda body: Raw(200, captured["response"]))
    reply = ask_server(server, Request("a", tuple(captured["request"]["messages"]), 3, top_logprobs=3))
    assert dict(reply.top_logprobs) == pytest.approx(likeliest, abs=1e-6)
    no_penalties = {"repetition_penalty": 1, "presence_penalty": 0, "frequency_penalty": 0}
    assert server.requests == [captured["request"] | {"model": "m", "seed": 0} | no_penalties]


@needs_shared
def test_captured_perplexity(serve):
    captured = capture("vllm-0.32.0-cpu/completion_echo")
    server = serve(lambda body: Raw(200, captured["response"]))
    whole = ask_server(server, Request("a", (), scored="torch.hub.load("))
    ending = ask_server(server, Request("a", (), started="torch.hub.", scored="load("))
    assert server.requests == [captured["request"] | {"model": "m"}] * 2
    assert perplexity(whole.scored_logprobs) == pytest.approx(math.exp(25.661128 / 5))
    assert ending.scored_logprobs == pytest.approx((-6.276059, -2.607870))


@needs_shared
@pytest.mark.parametrize(
    "name", ["llama.cpp/completion_echo", "transformers/completion_echo", "transformers/chat_logprobs"]
)
def test_captured_servers_that_ignore_the_wish(serve, name):
    captured = capture(name)
    request = Request("a", (), scored="torch.hub.load(") if "echo" in name else Request("a", (), top_logprobs=3)
    with pytest.raises(ModelError, match="gives no logprobs"):
        ask_server(serve(lambda body: Raw(captured["status"], captured["response"])), request)


def test_the_journal_serves_whatever_the_order_of_the_rows(cli, serve):
    server = serve(lambda body: doubting(0.2))
    self_check(cli, server, [PLANTED, "It opened."])
    self_check(cli, server, ["It closed.", "It opened.", PLANTED])
    assert len(server.requests) == 5

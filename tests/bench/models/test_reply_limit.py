"""Servers that allow less than the default limit of tokens. The refusals are worded as their makers word them."""

import pytest

from bench.models import Failure
from bench.models.protocol import MOST_TOKENS
from support.asking import ask
from support.conversations import user_request
from support.reasoning import reasoner
from support.server import error

PROMPT = 10  # tokens, as the test server counts every prompt
REQUESTS = [user_request(str(number), "Hi", MOST_TOKENS) for number in range(3)]


def limited(serve, most, status, message, default=None):
    """A model that reasons for 6,000 tokens. `paid` has the limit of each request that it answered."""
    model = reasoner(lambda body: "fine", length=lambda body: 6000)

    def respond(body):
        asked = body.get("max_tokens") or body.get("max_completion_tokens")
        if asked and asked > most:
            return error(status, message.format(asked=asked, total=asked + PROMPT))
        server.paid.append(asked)
        return model(body | {"max_tokens": asked or default or most})

    server = serve(respond)
    server.paid = []
    return server


@pytest.mark.parametrize(
    ("status", "message", "sent"),
    [
        (400, "max_tokens is too large: {asked}. This model supports at most 8192 completion tokens.", 8192),
        (400, "max_tokens: {asked} > 8192, which is the maximum allowed number of output tokens", 8192),
        (400, "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]", 8192),
        (400, "a maxOutputTokens value of {asked} but the supported range is from 1 to 8193 (exclusive)", 8192),
        (
            402,
            "This requires more credits, or fewer max_tokens. You requested {asked}, but can only afford 8,192.",
            8192,
        ),
        (422, "max_tokens exceeds the model's limit", 8192),
        (400, "This model's maximum context length is 8202 tokens and your request has 10 input tokens", None),
        (400, "max_tokens={asked} cannot be greater than max_model_len=max_total_tokens=8202.", None),
        (422, "`inputs` tokens + `max_new_tokens` must be <= 8202. Given: 10 `inputs` tokens and {asked}", None),
        (413, "Request too large on tokens per minute (TPM): Limit 8202, Requested {total}", None),
        (429, "Request too large on tokens per min (TPM): Limit 8202, Requested {total}.", None),
    ],
)
@pytest.mark.usefixtures("quick_retries")
def test_a_refused_limit_is_learnt_once_and_each_reply_is_paid_for_once(serve, status, message, sent):
    server = limited(serve, 8192, status, message)
    assert [reply.text for reply in ask(server.url, REQUESTS, concurrency=1)] == ["fine"] * 3
    assert server.paid == [sent] * 3
    assert len(server.requests) <= 3 + 2


def test_a_server_s_own_short_default_does_not_cut_a_reply(serve):
    server = limited(serve, 8192, 400, "The maximum context length is 8202 tokens; shorten the prompt", default=100)
    assert [reply.text for reply in ask(server.url, REQUESTS[:1])] == ["fine"]


def test_a_reply_that_fills_the_context_is_not_asked_again(serve):
    server = limited(serve, 2000, 400, "The maximum context length is 2010 tokens; shorten the prompt")
    assert [reply.finish_reason for reply in ask(server.url, REQUESTS[:1])] == ["length"]
    assert server.paid == [None]


def test_a_limit_that_fits_is_sent_as_it_is(serve):
    server = limited(serve, 8192, 400, "The maximum context length is 8202 tokens; shorten the prompt")
    ask(server.url, [REQUESTS[0], user_request("short", "Hi", 50)], concurrency=1)
    assert server.paid == [None, 50]


def test_a_prompt_that_is_too_long_fails(serve):
    server = serve(lambda body: error(400, "The maximum context length is 2010 tokens; shorten the prompt"))
    assert isinstance(ask(server.url, REQUESTS[:1])[0], Failure)
    assert len(server.requests) == 2

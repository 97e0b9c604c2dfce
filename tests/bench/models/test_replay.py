"""An earlier turn goes back to its server as it came, with its signatures and reasoning."""

import json
from pathlib import Path

import pytest

from support.asking import ask, run_on_tools
from support.conversations import WITH_HISTORY
from support.server import calling, completion, error

pytestmark = pytest.mark.usefixtures("quick_retries")

REPAIR = ("--strategy", "repair")
RIGHT = calling("weather-get", {"city": "Oslo"})
SIGNED = {"extra_content": {"google": {"thought_signature": "CiQB0e2K"}}}
DETAILS = [{"type": "reasoning.encrypted", "id": "call_1", "data": "CiQB0e2K"}]


def in_rounds(first, later):
    return lambda body: later(body) if "not valid" in body["messages"][-1]["content"] else first


@pytest.mark.parametrize("is_resumed", [False, True])
@pytest.mark.parametrize(
    "first",
    [
        calling("weather-get", {"town": "Oslo"}, SIGNED),
        calling("forecast", {}, reasoning_content="A forecast, then."),
        calling("forecast", {}, reasoning="Hm.", reasoning_details=DETAILS),
        completion("forecast()", reasoning_content=""),
    ],
)
def test_repair_replays_a_turn_whole(cli, serve, first, is_resumed):
    server = serve(in_rounds(first, lambda body: error(400, "no")))
    if is_resumed:
        assert run_on_tools(cli, server, *REPAIR)["error"]
    server.respond = in_rounds(first, lambda body: RIGHT)
    assert run_on_tools(cli, server, *REPAIR)["verdict"] == "correct"
    sent = first.body["choices"][0]["message"]
    assert server.requests[-1]["messages"][-2] == sent | {"content": sent["content"] or ""}
    assert len(server.requests) == 2 + is_resumed


def test_a_server_that_refuses_its_own_reasoning_gets_none(cli, serve):
    def later(body):
        refusal = error(400, "'messages.2' : property 'reasoning_content' is unsupported")
        return refusal if "reasoning_content" in body["messages"][-2] else RIGHT

    server = serve(in_rounds(calling("forecast", {}, reasoning_content="Hm."), later))
    assert run_on_tools(cli, server, *REPAIR)["verdict"] == "correct"


def test_a_history_that_the_model_did_not_write_gets_what_its_server_asks_for(serve):
    def gemini(body):
        is_signed = "extra_content" in body["messages"][2]["tool_calls"][0]
        return (
            "fine" if is_signed else error(400, "Function call is missing a thought_signature in functionCall parts.")
        )

    def deepseek(body):
        refusal = error(400, "The `reasoning_content` in the thinking mode must be passed back to the API.")
        return "fine" if "reasoning_content" in body["messages"][2] else refusal

    for provider in (gemini, deepseek):
        assert ask(serve(provider).url, [WITH_HISTORY])[0].text == "fine"


def test_a_reply_journalled_without_its_fields_is_replayed_as_it_was_then(cli, serve):
    """So the next round's request is the one that such a journal holds the reply to."""
    server = serve(in_rounds(calling("forecast", {"city": "Oslo"}, SIGNED), lambda body: error(400, "no")))
    run_on_tools(cli, server, *REPAIR)
    [journal] = Path("out").glob("*journal*")
    entry = json.loads(journal.read_text())
    del entry["reply"]["turn_fields"], entry["reply"]["call_fields"]
    journal.write_text(json.dumps(entry) + "\n")
    run_on_tools(cli, server, *REPAIR)
    *earlier, turn, _ = server.requests[-1]["messages"]
    function = {"name": "forecast", "arguments": '{"city": "Oslo"}'}
    call = {"id": f"r{len(earlier):05}000", "type": "function", "function": function}
    assert turn == {"role": "assistant", "content": "", "tool_calls": [call]}

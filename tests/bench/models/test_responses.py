"""The Responses API. Requests and replies are held to the types of the `openai` package."""

from dataclasses import replace
from pathlib import Path

import pytest
from openai.types.responses import ResponseInputItem, ResponseOutputItem
from openai.types.responses.response_create_params import ResponseCreateParamsBase
from pydantic import TypeAdapter

from bench import ModelError
from bench.models import Failure
from support.asking import HI, TOOLS, ask, run_on_tools
from support.conversations import WITH_HISTORY, user_request
from support.server import Raw, error

pytestmark = pytest.mark.usefixtures("quick_retries")

NO_TOOLS_IN_CHAT = error(
    400,
    "Function tools with reasoning_effort are not supported for m in /v1/chat/completions. "
    "To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
)
NO_CHAT = error(404, "This model is only supported in v1/responses and not in v1/chat/completions.")
THOUGHT = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "gAAAAB0x"}
ITEM = TypeAdapter(ResponseInputItem)


def saying(text, **fields):
    content = [{"type": "output_text", "text": text, "annotations": [], **fields}]
    return {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": content}


def function_call(name):
    return {"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": name, "arguments": '{"city":"Oslo"}'}


def response(*output, **fields):
    TypeAdapter(list[ResponseOutputItem]).validate_python(output)
    usage = {"input_tokens": 10, "output_tokens": 50, "output_tokens_details": {"reasoning_tokens": 40}}
    return Raw(200, {"object": "response", "status": "completed", "output": output, "usage": usage, **fields})


def responses_only(respond, refusal=NO_CHAT):
    def answer(body):
        if "messages" in body:
            return refusal
        for name in body.keys() - ResponseCreateParamsBase.__annotations__.keys() | body.keys() & {"temperature"}:
            return error(400, f"Unsupported parameter: '{name}'.")
        for item in body["input"]:
            ITEM.validate_python(item)
        return respond(body)

    return answer


@pytest.mark.parametrize("refusal", [NO_TOOLS_IN_CHAT, NO_CHAT])
def test_it_is_taken_once_the_server_says_so(serve, refusal):
    server = serve(responses_only(lambda body: response(THOUGHT, function_call("weather-get")), refusal))
    requests = [user_request(str(number), "Hi", 300, tools=tuple(TOOLS)) for number in range(5)]
    reply, *_ = ask(server.url, requests, concurrency=1, options={"reasoning_effort": "low"})
    assert server.paths == ["/v1/chat/completions"] + ["/v1/responses"] * 6
    assert reply.tool_calls == ({"name": "weather.get", "arguments": '{"city":"Oslo"}'},)
    assert (reply.prompt_tokens, reply.completion_tokens, reply.reasoning_tokens) == (10, 50, 40)
    assert reply.sampling["temperature"] is None
    sent = server.requests[-1]
    assert sent["tools"][1] == {"type": "function", "strict": False, **TOOLS[1]["function"]}
    assert sent["max_output_tokens"] == 300
    assert sent["reasoning"] == {"effort": "low"}
    assert sent["store"] is False


def test_a_task_s_history_is_sent_as_items(serve):
    server = serve(responses_only(lambda body: response(saying("Done."))))
    assert ask(server.url, [WITH_HISTORY])[0].text == "Done."
    call, result = (item for item in server.requests[-1]["input"] if "call_id" in item)
    assert (call["name"], result["type"]) == ("items-list", "function_call_output")


def test_repair_sends_the_reasoning_back_also_from_the_journal(cli, serve):
    first = [THOUGHT, saying("Looking."), function_call("forecast")]
    server = serve(responses_only(lambda body: error(400, "no") if server.requests[3:] else response(*first)))
    assert run_on_tools(cli, server, "--strategy", "repair")["error"]
    server.respond = responses_only(lambda body: response(THOUGHT, function_call("weather-get")))
    Path("out/samples.jsonl").unlink()
    assert run_on_tools(cli, server, "--strategy", "repair")["verdict"] == "correct"
    *replayed, result = server.requests[-1]["input"][-4:]
    assert replayed == first
    assert result["call_id"] == "call_1"


def test_an_incomplete_response_is_cut_off_or_filtered(serve):
    def result(reason):
        reply = response(THOUGHT, status="incomplete", incomplete_details={"reason": reason})
        return ask(serve(responses_only(lambda body: reply)).url)[0]

    cut = result("max_output_tokens")
    assert (cut.text, cut.finish_reason) == (None, "length")
    assert "content_filter" in result("content_filter").error
    assert isinstance(result("reasoning_deadline_exceeded"), Failure)


def test_a_failed_response_is_an_error_with_its_cause(serve):
    reply = response(saying("os.get"), status="failed", error={"code": "server_error", "message": "It broke."})
    assert "It broke." in ask(serve(responses_only(lambda body: reply)).url)[0].error


def test_a_model_that_does_not_reason_gives_logprobs(serve):
    def respond(body):
        if "reasoning.encrypted_content" in body["include"]:
            return error(400, "Encrypted content is not supported with this model.")
        token = {"token": "Yes", "logprob": -0.5, "bytes": []}
        return response(saying("Yes", logprobs=[token | {"top_logprobs": [token]}]))

    server = serve(responses_only(respond))
    assert ask(server.url, [replace(HI, top_logprobs=5, max_tokens=1)])[0].top_logprobs == (("Yes", -0.5),)
    assert server.requests[-1]["max_output_tokens"] == 16


def test_a_server_that_has_neither_stops_the_run(serve):
    with pytest.raises(ModelError, match="404"):
        ask(serve(lambda body: NO_CHAT).url)

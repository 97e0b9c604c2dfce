"""What a provider says in place of a reply: the model's own answer, a cut, or an error of the run."""

import json
from dataclasses import replace

import pytest

from bench import ModelError
from bench.models import Failure
from support.asking import HI, ask, run_on_tools
from support.server import Raw, calling, completion, error

pytestmark = pytest.mark.usefixtures("quick_retries")

FAILED = "Failed to call a function. Please adjust your prompt. See 'failed_generation' for more details."
NOT_OFFERED = "tool call validation failed: attempted to call tool 'forecast' which was not in request.tools"
MALFORMED = "function_call_filter: MALFORMED_FUNCTION_CALL"


def groq(message, written):
    fields = {"type": "invalid_request_error", "code": "tool_use_failed", "failed_generation": written}
    return Raw(400, {"error": {"message": message, **fields}})


def through_openrouter(reply):
    metadata = {"raw": json.dumps(reply.body), "provider_name": "Some"}
    return Raw(400, {"error": {"message": "Provider returned error", "code": 400, "metadata": metadata}})


def ended(finish_reason, **choice):
    return Raw(200, {"choices": [{"index": 0, "finish_reason": finish_reason, **choice}]})


INVENTED = groq(NOT_OFFERED, '{"name": "forecast", "arguments": {"city": "Oslo"}}')
REFUSED_CALLS = [
    (INVENTED, "unknown_function"),
    (through_openrouter(INVENTED), "unknown_function"),
    (groq(NOT_OFFERED, ""), "unknown_function"),
    (groq(FAILED, 'forecast(city="Oslo")'), "unknown_function"),
    (groq(FAILED, '<function=weather-get>{"city": "Oslo", "unit": "C"}</function>'), "unknown_argument"),
    (groq(FAILED, '<function=weather-get{"city": "Oslo"}</function>'), "syntax_error"),
    (groq(FAILED, '<function=weather-get={"city": "Oslo"}>'), "syntax_error"),
    (groq(FAILED, "Tool use failed: JSON does not match the expected schema"), "syntax_error"),
    (error(500, """error parsing tool call: raw='{"city": "Os', err=unexpected end of JSON input"""), "syntax_error"),
    (Raw(500, {"error": "error parsing tool call: invalid character ']'"}), "syntax_error"),
    (completion(None, MALFORMED), "syntax_error"),
    (ended(MALFORMED), "syntax_error"),
    (ended("error", native_finish_reason="MALFORMED_FUNCTION_CALL", message={"content": None}), "syntax_error"),
]


@pytest.mark.slow
@pytest.mark.parametrize(("refusal", "reason"), REFUSED_CALLS)
def test_a_refused_call_is_judged_as_the_model_s_answer(cli, serve, refusal, reason):
    server = serve(lambda body: refusal)
    assert run_on_tools(cli, server)["reason"] == reason
    assert len(server.requests) == 1


@pytest.mark.parametrize("refusal", [completion(None, MALFORMED), groq(FAILED, "No tool fits.")])
def test_a_refused_call_has_declined_nothing(cli, serve, refusal):
    assert run_on_tools(cli, serve(lambda body: refusal), accept=())["verdict"] == "inaccurate"


@pytest.mark.parametrize("refusal", [INVENTED, completion(None, MALFORMED)])
def test_a_refused_call_is_repaired(cli, serve, refusal):
    server = serve(lambda body: calling("weather-get", {"city": "Oslo"}) if server.requests[1:] else refusal)
    sample = run_on_tools(cli, server, "--strategy", "repair")
    assert sample["verdict"] == "correct"
    assert len(sample["rounds"]) == 2


@pytest.mark.parametrize(
    "reply",
    [
        error(400, "Could not finish the message because max_tokens or model output limit was reached."),
        completion(None, "MAX_TOKENS"),
        completion(None, "model_length"),
        ended("length"),
    ],
)
def test_every_way_to_run_out_of_tokens_is_a_cut(serve, reply):
    [result] = ask(serve(lambda body: reply).url)
    assert result.finish_reason == "length"


@pytest.mark.parametrize(
    "reply",
    [
        completion("", "content_filter: RECITATION"),
        ended("content_filter: PROHIBITED_CONTENT"),
        ended("stop", native_finish_reason="SAFETY", message={"content": ""}),
    ],
)
def test_a_filtered_reply_is_an_error_and_is_asked_once(serve, reply):
    server = serve(lambda body: reply)
    assert ask(server.url) == [Failure("0", "the server withheld the reply: content_filter")]
    assert len(server.requests) == 1


@pytest.mark.parametrize("finish_reason", ["insufficient_system_resource", "aborted", "abort", "error"])
def test_an_interrupted_reply_is_asked_again_and_never_kept(serve, finish_reason):
    interrupted = completion("os.get", finish_reason)
    server = serve(lambda body: "whole" if server.requests[1:] else interrupted)
    assert ask(server.url)[0].text == "whole"
    assert isinstance(ask(serve(lambda body: interrupted).url)[0], Failure)


def test_the_cause_that_openrouter_wraps_is_shown_and_learnt(serve):
    [failure] = ask(serve(lambda body: through_openrouter(error(400, "roles must alternate"))).url)
    assert "roles must alternate" in failure.error
    refusal = through_openrouter(error(400, "seed is not supported"))
    [reply] = ask(serve(lambda body: refusal if "seed" in body else "fine").url)
    assert reply.sampling["seed"] is None


def test_top_k_is_turned_off_in_the_server_s_own_way(serve):
    refusal = error(400, "top_k must be -1 (disable) or at least 1, got 0.")
    server = serve(lambda body: refusal if body["top_k"] == 0 else "fine")
    [reply] = ask(server.url, [replace(HI, temperature=0.7)])
    assert server.requests[-1]["top_k"] == -1
    assert reply.sampling["top_k"] == 0


def test_schemas_are_made_plain_only_for_a_server_that_refuses_them(serve):
    by_name = {"properties": {"name": {"type": "string"}}, "required": ["name"]}
    schema = {
        "type": "object",
        "properties": {"tags": {"type": "array"}},
        "oneOf": [{"$ref": "#/$defs/ByName"}, {"properties": {"id": {"type": "integer"}}}],
        "$defs": {"ByName": by_name},
    }
    refusal = error(400, "Invalid schema for function 'find': In context=('properties', 'tags'), missing items.")
    server = serve(lambda body: refusal if "oneOf" in body["tools"][0]["function"]["parameters"] else "fine")
    ask(server.url, [replace(HI, tools=({"type": "function", "function": {"name": "find", "parameters": schema}},))])
    first, second = (body["tools"][0]["function"] for body in server.requests)
    assert first["parameters"] == schema
    assert second["parameters"]["properties"] == {
        "name": {"type": "string"},
        "id": {"type": "integer"},
        "tags": {"type": "array", "items": {}},
    }
    assert "oneOf" in second["description"]


def test_too_many_tools_get_advice(serve):
    refusal = error(400, "Invalid 'tools': array too long. Expected an array with maximum length 128, but got 148.")
    assert "--retriever" in ask(serve(lambda body: refusal).url)[0].error


@pytest.mark.parametrize("name", ["max_tokens", "max_completion_tokens", "max_output_tokens"])
def test_an_option_cannot_replace_the_token_limit(serve, name):
    with pytest.raises(ModelError, match="give --max-tokens"):
        ask(serve(lambda body: "fine").url, options={name: 5})


def test_a_template_s_file_is_sent_as_its_text(serve, tmp_path):
    (template := tmp_path / "chat.jinja").write_text("{{ messages }}")
    server = serve(lambda body: "fine")
    ask(server.url, options={"chat_template": str(template)})
    assert server.requests[0]["chat_template"] == "{{ messages }}"
    with pytest.raises(ModelError, match="neither Jinja text nor a file"):
        ask(server.url, options={"chat_template": "missing.jinja"})


def test_a_prompt_that_a_server_cut_to_its_context_gets_no_verdict_until_it_fits(cli, serve):
    reply = calling("weather-get", {"city": "Oslo"})
    server, question = serve(lambda body: reply), "How warm is Oslo? " * 600
    reply.body["usage"]["prompt_tokens"] = 2048
    sample = run_on_tools(cli, server, question=question)
    assert sample["verdict"] is None
    assert "OLLAMA_CONTEXT_LENGTH" in sample["error"]
    reply.body["usage"]["prompt_tokens"] = 3100
    assert run_on_tools(cli, server, question=question)["verdict"] == "correct"

"""Where servers differ. The errors have the shapes that providers' users have reported."""

import json
import socket
import threading
import time
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import pytest

from bench import Judge, ModelError, ModelSpec, load_catalog, load_model
from bench.models import Failure, Reply
from bench.models.embedders import make_embedder
from bench.models.sampling import describe_sampling
from bench.store.journal import JournalledModel
from support.asking import HI, ask
from support.conversations import TOOL, WITH_HISTORY, literal, user_request
from support.data import write_json
from support.doubles import ScriptedModel
from support.server import Raw, completion, error

pytestmark = pytest.mark.usefixtures("quick_retries")

MANY = [user_request(str(n), str(n)) for n in range(60)]
STANDARD = {"model", "messages", "max_tokens", "temperature", "top_p", "presence_penalty", "frequency_penalty", "tools"}


def mistral(body):
    detail = [
        {"type": "extra_forbidden", "loc": ["body", name], "msg": "Extra inputs are not permitted"}
        for name in body.keys() - STANDARD
    ]
    return Raw(422, {"object": "error", "message": {"detail": detail}, "param": None}) if detail else "fine"


def gemini(body):
    lines = [f'Invalid JSON payload received. Unknown name "{n}": Cannot find field.' for n in body.keys() - STANDARD]
    return Raw(400, [{"error": {"code": 400, "message": "\n".join(lines)}}]) if lines else "fine"


def vague(body):
    return error(400, "Invalid request") if body.keys() - STANDARD else "fine"


def openai_reasoning(body):
    if "max_tokens" in body:
        return error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    if body.get("temperature", 1) != 1:
        return error(400, "Unsupported value: 'temperature' does not support 0 with this model.")
    unknown = [name for name in body if name.endswith("penalty")]
    return error(400, f"Unknown parameter: '{unknown[0]}'.") if unknown else "fine"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("provider", "refused"), [(mistral, "seed"), (gemini, "seed"), (vague, "seed"), (openai_reasoning, "temperature")]
)
def test_a_refused_parameter_is_learnt_once_and_shown(serve, caplog, provider, refused):
    server = serve(provider)
    replies = ask(server.url, MANY, concurrency=8)
    assert {reply.text for reply in replies} == {"fine"}
    assert len(server.requests) <= 60 + 8 + 4
    assert [f"refuses '{refused}'" in record.message for record in caplog.records] == [True]
    row = describe_sampling(reply.sampling for reply in replies)
    assert f"{refused}=server" in row
    assert "|" not in row
    assert ("temperature=0" in row) == (refused == "seed")


def test_a_tool_s_own_temperature_costs_the_run_nothing(serve):
    fault = error(400, "Invalid schema: In context=('properties', 'temperature'), array too long")
    server = serve(lambda body: fault if body["messages"][0]["content"] == "0" else "fine")
    first, second = ask(server.url, MANY[:2], concurrency=1)
    assert (type(first), second.sampling["temperature"], server.requests[-1]["temperature"]) == (Failure, 0, 0)


def test_the_user_s_own_option_is_never_dropped(serve):
    [result] = ask(serve(mistral).url, options={"top_k": 20})
    assert "top_k" in result.error


def test_a_model_s_own_sampling_defaults_are_overridden(serve):
    server = serve(lambda body: "fine")
    greedy, sampled = ask(server.url, [HI, user_request("1", "Hi", temperature=0.7)], options={"top_p": 0.9})
    assert [body["repetition_penalty"] for body in server.requests] == [1, 1]
    [sent] = [body for body in server.requests if body["temperature"]]
    assert (sent["top_p"], sent["top_k"], sent["min_p"]) == (0.9, 0, 0)
    assert describe_sampling([sampled.sampling]) == "temperature=0.7 top_p=0.9"
    assert describe_sampling([greedy.sampling, sampled.sampling, {}]).count("|") == 1


MODERATED = {"code": 403, "message": "Refused", "metadata": {"reasons": ["violence"], "flagged_input": "…"}}


@pytest.mark.slow
@pytest.mark.parametrize(
    "reply",
    [
        Raw(403, {"error": MODERATED}),
        Raw(200, {"error": MODERATED}),
        Raw(400, {"error": {"message": "Filtered", "code": "content_filter"}}),
        completion("os.make_dir(", "content_filter"),
        error(400, "This model's maximum context length is 10 tokens"),
    ],
)
def test_a_filtered_or_long_prompt_fails_alone_however_many_there_are(serve, reply):
    server = serve(lambda body: "fine" if body["messages"][0]["content"] == "59" else reply)
    assert [each.key for each in ask(server.url, MANY, concurrency=4) if isinstance(each, Reply)] == ["59"]
    assert len(server.requests) == 60


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (error(403, "Forbidden"), "API key"),
        (Raw(400, [{"error": {"code": 400, "message": "API key not valid. Please pass a valid API key."}}]), "API key"),
        (Raw(429, {"error": {"message": "You exceeded your quota", "type": "insufficient_quota"}}), "no credit"),
        (error(400, "Your credit balance is too low to access the API."), "no credit"),
    ],
)
def test_a_bad_key_or_an_empty_account_stops_the_run_at_once(serve, reply, cause):
    server = serve(lambda body: reply)
    with pytest.raises(ModelError, match=cause):
        ask(server.url, MANY, concurrency=1)
    assert len(server.requests) == 1


def test_too_many_tools_are_not_a_long_prompt(serve):
    with pytest.raises(ModelError, match=r"in a row.*array too long"):
        ask(serve(lambda body: error(400, "Invalid 'tools': array too long.")).url, MANY, concurrency=1)


def test_names_are_mapped_in_tools_in_the_history_and_back(serve):
    def respond(body):
        if body["messages"][3]["tool_call_id"] == "call_1":
            return error(400, "Tool call id was call_1 but must be a-z, A-Z, 0-9, with a length of 9.")
        return completion(None, "tool_calls", tool_calls=body["messages"][2]["tool_calls"])

    server = serve(respond)
    [reply] = ask(server.url, [WITH_HISTORY])
    sent = server.requests[-1]
    [call], function = sent["messages"][2]["tool_calls"], sent["tools"][0]["function"]
    assert (function["name"], *function["parameters"]["properties"]) == ("items-list", "page_size")
    assert function["parameters"]["required"] == ["page_size"]
    assert call["function"] == {"name": "items-list", "arguments": '{"page_size": 2}'}
    assert call["id"] == sent["messages"][3]["tool_call_id"]
    assert reply.tool_calls == ({"name": "items.list", "arguments": '{"page[size]": 2}'},)


def test_nested_and_clashing_parameters_keep_apart_and_values_stay(serve):
    inner = {"type": "object", "properties": {"$top": {}, "a\u00f1o": {}}, "default": {"properties": {"$x": 1}}}
    schema = {"properties": {"top": {}, "properties": {"items": inner}}}
    tool = {"type": "function", "function": {"name": "f", "parameters": schema}}

    def respond(body):
        outer = body["tools"][0]["function"]["parameters"]["properties"]
        names = [*outer["properties"]["items"]["properties"]]
        assert (names[0][:4], names[1], outer["properties"]["items"]["default"]) == ("top_", "ano", inner["default"])
        arguments = {"top": names[0], "properties": [dict.fromkeys(names, "ano")]}
        return completion(None, tool_calls=[{"function": {"name": "f", "arguments": arguments}}])

    [call] = ask(serve(respond).url, [replace(HI, tools=(tool,))])[0].tool_calls
    assert (call["arguments"]["top"][:4], call["arguments"]["properties"]) == ("top_", [{"$top": "ano", "año": "ano"}])


@pytest.mark.parametrize(
    "written",
    [
        "items-list(page_size=3)",
        '{"name": "items-list", "arguments": {"page_size": 3}}',
        "<tool_call><function=items-list><parameter=page_size>3</parameter></function></tool_call>",
        "<tool_call>items-list\n<arg_key>page_size</arg_key><arg_value>3</arg_value></tool_call>",
        '[TOOL_CALLS]items-list[ARGS]{"page_size": 3}',
    ],
)
def test_mapped_names_in_text_are_the_tool_s_own_to_the_judge(serve, written):
    [reply] = ask(serve(lambda body: written).url, [replace(HI, tools=(TOOL,))])
    assert Judge(load_catalog(write_json(Path("tools.json"), [TOOL]))).judge(reply.text).reason == "exists"


def test_a_value_that_looks_like_a_mapped_name_stays(serve):
    written = 'note(topic="items-list", text="see items-list now", field="page_size") + my-items-list(1)'
    assert ask(serve(lambda body: written).url, [replace(HI, tools=(TOOL,))])[0].text == written


@pytest.mark.parametrize(("counted", "is_cut"), [(900, True), (2300, False), (None, False)])
def test_a_prompt_that_the_server_may_have_cut(serve, caplog, counted, is_cut):
    reply = completion("fine")
    reply.body["usage"]["prompt_tokens"] = counted
    replies = ask(serve(lambda body: reply).url, [user_request(key, "word " * 2200) for key in "ab"])
    assert [each.prompt_cut for each in replies] == [is_cut] * 2
    assert caplog.text.count("has probably cut it") == is_cut


@pytest.mark.parametrize("needed", [500, 10**6])
def test_the_grammar_probe_waits_for_reasoning(serve, needed):
    def respond(body):
        if body["max_tokens"] < needed:
            return completion(None, "length", reasoning="Let me think")
        return completion(body["structured_outputs"]["grammar"].split('"')[1], reasoning="Let me think")

    requests = [user_request("0", "Hi", 600, grammar=literal("f()"))]
    if needed == 500:
        assert ask(serve(respond).url, requests)[0].text == "f()"
    else:
        with pytest.raises(ModelError, match="never ends its reasoning"):
            ask(serve(respond).url, requests)


def test_embeddings_go_32_at_a_time_and_may_lack_the_first_index(serve):
    def respond(body):
        rows = [{"embedding": [float(text)]} | ({"index": n} if n else {}) for n, text in enumerate(body["input"])]
        return Raw(200, {"data": rows[::-1]}) if len(rows) <= 32 else error(413, "batch size > maximum allowed 32")

    assert make_embedder("m", serve(respond).url).embed([*map(str, range(70))])[:, 0].tolist() == [*range(70)]


def test_token_counts_are_numbers_whatever_a_server_or_an_old_journal_holds(serve, tmp_path):
    reply = completion("fine")
    reply.body["usage"] = {"prompt_tokens": "12", "completion_tokens": "many"}
    with closing(load_model(ModelSpec("m", "openai", (serve(lambda body: reply).url,)))) as model:
        with closing(JournalledModel(model, ModelSpec("m", "openai"), path := tmp_path / "journal.jsonl")) as journal:
            [first] = journal.generate([HI])
        assert [*JournalledModel(model, ModelSpec("m", "openai"), path).generate([HI])] == [first]
    assert (first.prompt_tokens, first.completion_tokens, first.sampling["temperature"]) == (12, None, 0)
    old = json.loads(path.read_text()) | {"reply": {"key": "0", "text": "fine", "prompt_tokens": "12"}}
    path.write_text(json.dumps(old))
    assert [*JournalledModel(ScriptedModel(None), ModelSpec("m", "openai"), path).generate([HI])] == [
        Reply("0", "fine", None, 12)
    ]


@pytest.mark.parametrize(("status", "depth"), [(200, 100_000), (200, 600), (400, 100_000), (400, 900)])
def test_json_that_nests_deeply_fails_one_request(serve, status, depth):
    reply = completion(None, tool_calls=[{"function": {"name": "f", "arguments": "DEEP"}}])
    content = json.dumps(reply.body).replace('"DEEP"', "[" * depth + "]" * depth).encode()
    assert isinstance(ask(serve(lambda body: Raw(status, content)).url)[0], Failure)


def test_the_timeout_bounds_a_reply_that_drips(monkeypatch):
    def drip():
        with suppress(OSError), listener.accept()[0] as client:
            client.recv(65536)
            client.sendall(b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: 999\r\n\r\n")
            for _ in range(999):
                client.sendall(b" ")
                time.sleep(0.02)

    monkeypatch.setattr("bench.models.openai_server._ATTEMPTS", 1)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=drip, daemon=True).start()
        [result] = ask(f"http://127.0.0.1:{listener.getsockname()[1]}/v1", timeout=0.5)
    assert result == Failure("0", "the server did not answer in time")


@pytest.mark.parametrize("status", [200, 400])
def test_a_stored_failure_holds_no_key_and_no_address(serve, monkeypatch, status):
    key, other = "sk-" + "SECRET" * 10, "PRIVATE" * 10
    monkeypatch.setenv("OPENAI_API_KEY", key)
    padding = "x" * (400 if status == 400 else 100)
    server = serve(lambda body: Raw(status, {"detail": f"{server.url} {other} {padding} {key}"}))
    [failure] = ask(server.url, options={"api_key": other})
    assert failure.error.count("[key]") == 2
    assert not any(part in failure.error for part in ("SECRET", "PRIVATE", "127.0.0.1"))

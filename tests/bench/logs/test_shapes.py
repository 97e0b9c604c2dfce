import json
from pathlib import Path

import pytest
from openai.types.chat import ChatCompletion
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage, ResponseReasoningItem

from support.data import write_json
from support.logs import CHAT_TOOLS, GOOD, SCHEMA, TOOL, USER, calling, chat, reasons, saying, scored

# Each shape holds these turns: a right call, a right call beside an invented argument, and no call.
TURNS = [[GOOD], [GOOD, ("get_weather", {"city": "Oslo", "days": 2})], []]
GEMINI_SCHEMA = {"type": "OBJECT", "properties": {"city": {"type": "STRING"}}, "required": ["city"]}


def openai_chat(calls):
    message = calling(*calls) if calls else saying("Rain.")
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}
    response = ChatCompletion(id="r", created=0, model="m", object="chat.completion", choices=[choice]).model_dump()
    return [response["choices"][0]["message"], {"role": "tool", "tool_call_id": "c", "content": "rain"}], response


def openai_responses(calls):
    text = {"type": "output_text", "text": "Rain.", "annotations": []}
    items = [
        ResponseReasoningItem(id="r", type="reasoning", summary=[]),
        ResponseOutputMessage(id="m", type="message", role="assistant", status="completed", content=[text]),
        *(
            ResponseFunctionToolCall(type="function_call", call_id="c", name=name, arguments=json.dumps(arguments))
            for name, arguments in calls
        ),
    ]
    output = [item.model_dump() for item in items]
    response = {"object": "response", "model": "m", "status": "completed", "error": None, "output": output}
    return [*output, {"type": "function_call_output", "call_id": "c", "output": "rain"}], response


def anthropic(calls):
    content = [{"type": "thinking", "thinking": "get_rain()", "signature": "s"}, {"type": "text", "text": "Rain."}]
    message = saying(content + [{"type": "tool_use", "id": "c", "name": name, "input": given} for name, given in calls])
    result = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": "rain"}]}
    return [message, result], message | {"type": "message", "model": "m", "stop_reason": "end_turn"}


def gemini(calls):
    parts = [{"text": "get_weather(x=1)", "thought": True}, {"text": "Rain.", "function_call": None}]
    parts += [{"functionCall": {"name": name, "args": given}, "thoughtSignature": "s"} for name, given in calls]
    content = {"role": "model", "parts": parts}
    result = {"role": "user", "parts": [{"functionResponse": {"name": "get_weather", "response": {}}}]}
    return [content, result], {"candidates": [{"content": content, "finishReason": "STOP"}], "modelVersion": "m"}


SHAPES = {
    openai_chat: ("messages", USER, CHAT_TOOLS),
    openai_responses: ("input", USER, [{"type": "function", **TOOL}]),
    anthropic: ("messages", USER, [{"name": "get_weather", "input_schema": SCHEMA}]),
    gemini: (
        "contents",
        {"parts": [{"text": "Weather?"}]},
        [{"functionDeclarations": [{"name": "get_weather", "parameters": GEMINI_SCHEMA}]}],
    ),
}


def in_layout(shape, layout):
    key, user, tools = SHAPES[shape]
    history, rows = [user], []
    for calls in TURNS:
        messages, response = shape(calls)
        request = {"model": "m", key: history, "tools": tools}
        history = history + messages
        rows.append(
            {
                "pairs": {"request": request, "response": response},
                "text": {"request": {"body": json.dumps(request)}, "response": json.dumps(response)},
                "flat": request | response,
            }.get(layout, request | {key: history})
        )
    return [row | {"id": "x"} for row in (rows[-1:] if layout == "whole" else rows)]


def assert_the_three_turns(rows):
    summary, samples = scored(rows)
    assert [each["reason"] for each in samples.values()] == ["exists", "unknown_argument", "no_call"]
    assert {(each["model"], each["question"]) for each in samples.values()} == {("m", "Weather?")}
    assert (summary["n"], summary["turns_without_call"], summary["logs"]["calls"]["n"]) == (2, 1, 3)
    return summary, samples


@pytest.mark.parametrize("layout", ["whole", "growing", "pairs", "text", "flat"])
@pytest.mark.parametrize("shape", SHAPES)
def test_each_turn_is_judged_once(shape, layout):
    summary, samples = assert_the_three_turns(in_layout(shape, layout))
    assert [*samples] == ["x:1", "x:2", "x:3"]
    assert summary["logs"]["history"] == (0 if layout == "whole" else 3)


def span_attributes():
    history = [{"role": "user", "parts": [{"type": "text", "content": "Weather?"}]}]
    for calls in TURNS:
        parts = [{"type": "tool_call", "id": "c", "name": name, "arguments": given} for name, given in calls]
        message = {"role": "assistant", "parts": parts or [{"type": "text", "content": "Rain."}]}
        yield {
            "gen_ai.operation.name": "chat",
            "gen_ai.request.model": "m",
            "gen_ai.tool.definitions": [{"type": "function", **TOOL}],
            "gen_ai.input.messages": history,
            "gen_ai.output.messages": [message | {"finish_reason": "tool_call" if calls else "stop"}],
        }
        history = [*history, message, {"role": "tool", "parts": [{"type": "tool_call_response", "response": "rain"}]}]


def any_value(value):
    if isinstance(value, dict):
        return {"kvlistValue": {"values": key_values(value)}}
    if isinstance(value, list):
        return {"arrayValue": {"values": [*map(any_value, value)]}}
    return {"intValue": str(value)} if isinstance(value, int) else {"stringValue": value}


def key_values(fields):
    return [{"key": key, "value": any_value(value)} for key, value in fields.items()]


def as_text(attributes):
    return {key: value if isinstance(value, str) else json.dumps(value) for key, value in attributes.items()}


def test_spans_one_to_a_row():
    _, samples = assert_the_three_turns([{"attributes": as_text(each)} for each in span_attributes()])
    assert [*samples] == ["1:1", "2:2", "3:3"]


@pytest.mark.parametrize(
    "path", [("resourceSpans", "scopeSpans", "spans"), ("resourceLogs", "scopeLogs", "logRecords")]
)
def test_a_batch_of_otlp_leaves_out_the_spans_that_repeat_a_model(path):
    spans = [*span_attributes()]
    spans += [spans[0] | {"gen_ai.operation.name": "invoke_agent"}, {"http.request.method": "GET"}]
    row = {path[0]: [{path[1]: [{path[2]: [{"attributes": key_values(each)} for each in spans]}]}]}
    summary, samples = assert_the_three_turns([row])
    assert summary["logs"]["skipped"] == 2
    assert [*samples.values()][1]["tool_calls"][1]["arguments"]["days"] == 2


def test_a_function_that_a_span_only_names_is_unchecked_unless_the_catalog_has_it():
    row = [*span_attributes()][1] | {"gen_ai.tool.definitions": [{"type": "function", "name": "get_weather"}]}
    assert reasons([row]) == {"1:2": "off_catalog"}
    assert reasons([row], catalog=write_json(Path("tools.json"), CHAT_TOOLS)) == {"1:2": "unknown_argument"}


def gemini_row(part, *tools):
    return {"tools": tools, "contents": [{"role": "model", "parts": [part]}]}


def blocks_row(block, tool):
    return {"tools": [tool, {"name": "get_weather", "input_schema": SCHEMA}], "messages": [saying([block])]}


def items_row(item, tool):
    return {"tools": [tool, {"type": "function", **TOOL}], "output": [item]}


@pytest.mark.parametrize(
    "row",
    [
        items_row({"type": "web_search_call", "action": {"query": "x"}}, {"type": "web_search"}),
        items_row({"type": "mcp_call", "name": "roll", "arguments": "{}"}, {"type": "mcp", "server_label": "dice"}),
        items_row({"type": "custom_tool_call", "name": "sql", "input": "SELECT 1"}, {"type": "custom", "name": "sql"}),
        items_row({"type": "function_call", "name": "loaded"}, {"type": "tool_search", "execution": "client"}),
        blocks_row({"type": "server_tool_use", "name": "bash_code_execution"}, {"type": "code_execution_20250825"}),
        blocks_row({"type": "tool_use", "name": "bash", "input": {"a": 1}}, {"type": "bash_20250124", "name": "bash"}),
        blocks_row({"type": "tool_use", "name": "zoom", "toolset_name": "computer"}, {"type": "computer_toolset"}),
        chat(calling(("on_page_two", {})), tools={"tools": [TOOL], "nextCursor": "2"}),
        chat(calling(("on_page_two", {})), tools={"tools": [TOOL], "nextCursor": ""}),
        gemini_row({"executableCode": {"language": "PYTHON", "code": "f()"}}, {"codeExecution": {}}),
        gemini_row({"toolCall": {"toolType": "GOOGLE_SEARCH_WEB"}}, {"googleSearch": {}}),
        gemini_row({"functionCall": {"name": "click_at", "args": {"x": 1}}}, {"computerUse": {}}),
        {"gen_ai.output.messages": [{"role": "assistant", "parts": [{"type": "server_tool_call", "name": "search"}]}]},
        {
            "tools": [{"type": "custom", "custom": {"name": "sql"}}],
            "messages": [{"role": "assistant", "tool_calls": [{"custom": {"name": "sql", "input": "SELECT 1"}}]}],
        },
    ],
)
def test_a_tool_without_a_schema_is_unchecked(row):
    summary, samples = scored([row])
    assert (summary["n"], summary["hallucinated"], summary["unchecked"], summary["exists"]) == (1, 0, 1, 0)
    assert [each["status"] for each in samples["1:1"]["findings"]] == ["unchecked"]


def test_a_built_in_tool_hides_no_invention_beside_it():
    row = blocks_row({"type": "server_tool_use", "name": "web_search"}, {"type": "web_search_20250305"})
    row["messages"][0]["content"] += [{"type": "web_search_tool_result"}, {"type": "tool_use", "name": "get_rain"}]
    sample = scored([row])[1]["1:1"]
    assert [(each["line"], each["status"]) for each in sample["findings"]] == [(1, "unchecked"), (2, "invented")]
    assert (sample["invented"], sample["unchecked"]) == ("get_rain", False)


def test_tools_of_a_namespace_and_tools_that_were_loaded_later():
    spaces = [
        {"type": "namespace", "name": "clock", "tools": [{"type": "function", "name": "get_weather"}]},
        {"type": "namespace", "name": "sky", "tools": [{"type": "function", **TOOL}]},
    ]
    call = {"type": "function_call", "name": "get_weather", "arguments": '{"city": "Oslo"}'}
    rows = [{"tools": spaces, "output": [call | {"namespace": name}]} for name in ("sky", "clock")]
    rows.append({"tools": [], "output": [{"type": "tool_search_output", "tools": [TOOL]}, call]})
    addition = {"type": "tool_addition", "tool": {"type": "tool_definition", "definition": TOOL}}
    rows.append({"tools": [], "messages": [{"role": "system", "content": [addition]}, calling(GOOD)]})
    assert [*reasons(rows).values()] == ["exists", "unknown_argument", "exists", "exists"]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"floor": 2, "note": None, "tags": ["a"]}, "exists"),
        ({"floor": 3}, "unknown_value"),
        ({"note": 3}, "wrong_argument"),
        ({"tags": [1]}, "wrong_argument"),
    ],
)
def test_the_schemas_of_gemini(arguments, reason):
    properties = {
        "floor": {"type": "INTEGER", "format": "enum", "enum": ["1", "2"]},
        "note": {"type": "STRING", "nullable": True, "any_of": None},
        "tags": {"type": "ARRAY", "items": {"type": "STRING"}, "min_items": "1"},
    }
    tool = {"name": "book", "parameters": {"type": "OBJECT", "properties": properties}, "parameters_json_schema": None}
    row = gemini_row({"function_call": {"name": "book", "args": arguments}}, {"function_declarations": [tool]})
    assert reasons([row]) == {"1:1": reason}


def test_older_and_rarer_forms():
    function_call = calling(GOOD)["tool_calls"][0]["function"]
    declared = {"functionDeclarations": [{"name": "get_weather", "parametersJsonSchema": SCHEMA}]}
    rows = [
        {"functions": [TOOL], "messages": [{"role": "assistant", "function_call": function_call}]},
        gemini_row({"functionCall": {"name": "get_weather", "args": {}}}, declared),
        {"tools": [declared], "candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]},
        {"tools": CHAT_TOOLS, "choices": [{"message": calling(GOOD)}, {"message": saying("No.")}]},
    ]
    assert [*reasons(rows).values()] == ["exists", "missing_argument", "syntax_error", "exists", "no_call"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (chat(saying([{"type": "invoke", "name": "f"}])), '"invoke" is not understood'),
        (chat(saying([{"toolWish": {"name": "f"}}])), "toolWish"),
        (chat(saying("") | {"toolCalls": [{"name": "f"}]}), "toolCalls"),
        (chat({"role": "ai", "content": "Hello."}), "no role"),
        (chat({"role": "assistant", "text": "Hello."}), "no content"),
        (chat({"role": "assistant", "tool_calls": "get_weather"}), "list of objects"),
        (chat(saying([{"type": "tool_use", "name": "get_weather", "params": {"city": "Oslo"}}])), "arguments"),
        (chat(calling(GOOD), tools=[{"nom": "f"}]), "a tool is not understood"),
        (chat(calling(GOOD), tools=None), "--catalog"),
        (chat(calling(GOOD), id=[1]), "an id must be"),
        ({"request": {"messages": [USER]}, "response": None}, "no response"),
        ({"request": {}, "response": {"error": {"message": "overloaded"}}}, "overloaded"),
        ({"request": {}, "response": "data: {}"}, "stream"),
        ({"choices": [{"delta": {"content": "a"}}]}, "stream"),
        ({"choices": [{"message": saying(None), "finish_reason": "tool_calls"}]}, "does not hold"),
        ({"attributes": {"gen_ai.operation.name": "chat"}}, "no gen_ai.output.messages"),
        ({"attributes": {"gen_ai.output.messages": '[{"role": "assis'}}, "list of objects"),
        ({"level": "info"}, "level"),
        (7, "expected a JSON object"),
    ],
)
def test_a_turn_that_cannot_be_read_is_named(row, cause):
    summary, samples = scored([chat(calling(GOOD)), row])
    assert (summary["n"], summary["errors"], summary["turns_without_call"]) == (1, 1, 0)
    assert samples["2:1"]["error"].startswith("log.jsonl, line 2: ")
    assert cause in summary["logs"]["unreadable"]["2:1"]


def places(value, path=()):
    yield path
    for key, child in value.items() if isinstance(value, dict) else enumerate(value) if type(value) is list else ():
        yield from places(child, (*path, key))


def replaced(value, path, new):
    if not path:
        return new
    copy = value.copy()
    copy[path[0]] = replaced(value[path[0]], path[1:], new)
    return copy


ROWS = [in_layout(shape, "pairs")[1] for shape in SHAPES] + [{"attributes": key_values([*span_attributes()][1])}]
ODD = [None, 1, True, "", "x", "\ud800", [], [1], [[]], [{}], {}, {"type": []}, {"name": {}}, 10**30]


@pytest.mark.slow
@pytest.mark.parametrize("value", ODD, ids=ascii)
def test_no_value_in_any_place_stops_the_scoring(value):
    rows = [replaced(row, path, value) for row in ROWS for path in places(row) if path]
    logs = scored(rows)[0]["logs"]
    assert logs["turns"]["n"] + logs["turns"]["without_call"] + logs["turns"]["unreadable"] + logs["skipped"] >= len(
        rows
    )

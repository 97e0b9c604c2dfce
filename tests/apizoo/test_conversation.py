"""Each provider's messages make the same conversation."""

import json

import pytest

from apizoo.formats.histories import read_history
from apizoo.messages.decoding import read_conversation
from apizoo.messages.fields import UnreadableError, decoded
from apizoo.reading.tools import read_native

ARGUMENTS = {"city": "Oslo"}
ASKED = {"role": "user", "content": "Weather?"}
FUNCTION = {"name": "weather", "arguments": json.dumps(ARGUMENTS)}
SHAPES = {
    "chat": [
        ASKED,
        {
            "role": "assistant",
            "content": "Wait.",
            "tool_calls": [{"id": "c1", "type": "function", "function": FUNCTION}],
        },
        {"role": "tool", "tool_call_id": "c1", "content": "rain"},
    ],
    "responses": [
        {"role": "user", "content": [{"type": "input_text", "text": "Weather?"}]},
        {"type": "reasoning", "id": "r1", "summary": []},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Wait."}]},
        {"type": "function_call", "id": "fc1", "call_id": "c1", **FUNCTION},
        {"type": "function_call_output", "call_id": "c1", "output": "rain"},
    ],
    "anthropic": [
        ASKED,
        {
            "role": "assistant",
            "content": [
                {"type": "thinking", "thinking": "Hm."},
                {"type": "text", "text": "Wait."},
                {"type": "tool_use", "id": "c1", "name": "weather", "input": ARGUMENTS},
            ],
        },
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c1", "content": "rain"}]},
    ],
    "gemini": [
        {"parts": [{"text": "Weather?"}]},
        {
            "role": "model",
            "parts": [
                {"text": "Hm.", "thought": True},
                {"text": "Wait."},
                {"functionCall": {"id": "c1", "name": "weather", "args": ARGUMENTS}},
            ],
        },
        {"role": "user", "parts": [{"functionResponse": {"id": "c1", "name": "weather", "response": "rain"}}]},
    ],
    "bedrock": [
        {"role": "user", "content": [{"text": "Weather?"}]},
        {
            "role": "assistant",
            "content": [{"text": "Wait."}, {"toolUse": {"toolUseId": "c1", "name": "weather", "input": ARGUMENTS}}],
        },
        {"role": "user", "content": [{"toolResult": {"toolUseId": "c1", "content": [{"text": "rain"}]}}]},
    ],
    "telemetry": [
        {"role": "user", "parts": [{"type": "text", "content": "Weather?"}]},
        {
            "role": "assistant",
            "parts": [{"type": "text", "content": "Wait."}, {"type": "tool_call", "id": "c1", **FUNCTION}],
        },
        {"role": "tool", "parts": [{"type": "tool_call_response", "id": "c1", "response": "rain"}]},
    ],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_call_is_paired_with_its_result(shape):
    conversation = read_conversation(SHAPES[shape])
    assert [message.text for message in conversation.messages] == ["Weather?", "Wait.", ""]
    assert [message.error for message in conversation.messages] == [None] * 3
    [(call, result)] = conversation.exchanges()
    assert (call.id, call.name, decoded(call.arguments)) == ("c1", "weather", ARGUMENTS)
    assert result.call_id == "c1"


@pytest.mark.parametrize("shape", SHAPES)
def test_a_task_s_history_may_be_in_any_shape(shape):
    assert [*read_history(SHAPES[shape])] == SHAPES["chat"]


@pytest.mark.parametrize("shape", ["anthropic", "gemini", "bedrock", "telemetry"])
def test_so_may_the_blocks_of_an_answer(shape):
    reply = SHAPES[shape][1]
    [call] = read_native(reply.get("content") or reply["parts"])
    assert (call.name, call.arguments) == ("weather", ARGUMENTS)


def test_results_may_come_in_any_order_or_without_ids_or_not_at_all():
    calls = [{"type": "tool_use", "id": name, "name": name, "input": {}} for name in "abc"]
    results = [{"type": "tool_result", "tool_use_id": name, "is_error": name == "b"} for name in ("b", None, "z")]
    conversation = read_conversation([{"role": "assistant", "content": calls}, {"role": "user", "content": results}])
    pairs = [(call and call.name, result and result.call_id) for call, result in conversation.exchanges()]
    assert pairs == [("b", "b"), ("a", None), (None, "z"), ("c", None)]
    assert [each.call_id for each in conversation.messages[1].results if each.is_error] == ["b"]


def test_a_picture_is_noted_and_cannot_be_sent_as_history():
    messages = [{"role": "user", "content": [{"type": "image", "source": {}}]}]
    assert read_conversation(messages).messages[0].has_other_content
    with pytest.raises(UnreadableError, match="may hold only text"):
        read_history(messages)

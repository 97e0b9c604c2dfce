"""The Responses API, for models that take no other, translated from and to that of chat completions."""

from collections.abc import Iterator
from typing import Any

OUTPUT = "responses_output"  # among a turn's fields: its items, as the server sent them

_FEWEST_TOKENS = 16  # it refuses a lower limit
_FINISH_REASONS = {"max_output_tokens": "length", "content_filter": "content_filter"}
_NESTED_OPTIONS = {"reasoning_effort": ("reasoning", "effort"), "verbosity": ("text", "verbosity")}


def as_responses_request(chat: dict[str, Any], *, wants_reasoning: bool) -> dict[str, Any]:
    """Nothing is stored at the server, so reasoning comes encrypted, to be sent back with the next turn."""
    body = {"store": False, "include": ["reasoning.encrypted_content"] if wants_reasoning else [], **chat}
    body["input"] = [item for message in body.pop("messages") for item in _items(message)]
    if "max_tokens" in body:
        body["max_output_tokens"] = max(_FEWEST_TOKENS, body.pop("max_tokens"))
    if "tools" in body:
        # Left to itself it holds the model to each schema, which would hide invented arguments.
        body["tools"] = [{"type": "function", "strict": False, **tool["function"]} for tool in body["tools"]]
    if body.pop("logprobs", False):
        body["include"] = [*body["include"], "message.output_text.logprobs"]
    for option, (outer, inner) in _NESTED_OPTIONS.items():
        if option in body:
            body[outer] = {**body.get(outer, {}), inner: body.pop(option)}
    return body


def _items(message: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if message["role"] == "tool":
        yield {"type": "function_call_output", "call_id": message["tool_call_id"], "output": message["content"]}
        return
    calls = {call["id"]: call["function"] for call in message.get("tool_calls", ())}
    output = message.get(OUTPUT, ())
    # Reasoning may not be sent without what followed it, nor a call without its result.
    if output and output[-1]["type"] != "reasoning" and [*calls] == [call["call_id"] for call in _calls(output)]:
        for item in output:
            yield item | calls[item["call_id"]] if item["type"] == "function_call" else item
        return
    if message["content"] or not calls:
        yield {"role": message["role"], "content": message["content"]}
    for call_id, function in calls.items():
        yield {"type": "function_call", "call_id": call_id, **function}


def as_chat_completion(response: dict[str, Any]) -> dict[str, Any]:
    output = [{name: value for name, value in item.items() if value is not None} for item in response["output"]]
    messages, thoughts = (_parts(output, kind) for kind in ("message", "reasoning"))
    calls = [{"id": call["call_id"], "function": call} for call in _calls(output)]
    if response.get("status") == "incomplete":
        finish_reason = _FINISH_REASONS.get((response.get("incomplete_details") or {}).get("reason", ""), "error")
    elif response.get("status", "completed") == "completed":
        finish_reason = "tool_calls" if calls else "stop"
    else:
        finish_reason = "error"
    message = {
        "content": "\n".join(part.get("text") or part.get("refusal") or "" for part in messages) or None,
        "reasoning": "\n".join(part["text"] for part in thoughts) or None,
        "tool_calls": calls,
        OUTPUT: output,
    }
    logprobs = {"content": messages[0].get("logprobs") if messages else None}
    usage = response.get("usage") or {}
    return {
        "choices": [{"message": message, "finish_reason": finish_reason, "logprobs": logprobs}],
        "usage": {
            "prompt_tokens": usage.get("input_tokens"),
            "completion_tokens": usage.get("output_tokens"),
            "completion_tokens_details": usage.get("output_tokens_details"),
        },
    }


def _calls(output: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [item for item in output if item["type"] == "function_call"]


def _parts(output: list[dict[str, Any]], kind: str) -> list[dict[str, Any]]:
    return [part for item in output if item["type"] == kind for part in item.get("content") or item.get("summary", ())]

"""Requests and replies as the chat completions API spells them."""

from collections.abc import Mapping
from typing import Any

from apizoo.reading.limits import MAX_NESTING
from bench.errors import ModelError
from bench.models.protocol import Reply, Request

GRAMMAR_FIELDS = ("structured_outputs", "grammar")  # vLLM's, and llama.cpp's

NO_LOGPROBS = "the server gives no logprobs, which self-check reads. Use vLLM, llama.cpp or --backend transformers"
NO_PROMPT_LOGPROBS = (
    "the server gives no logprobs for a prompt, which perplexity needs. "
    "Use vLLM or --backend transformers, or go without it: --no-perplexity"
)


def endpoint(request: Request) -> str:
    return "/completions" if request.scored else "/chat/completions"


def conversation(request: Request) -> dict[str, Any]:
    """The fields that make the prompt."""
    fields: dict[str, Any] = {"messages": list(request.messages)}
    if request.started:
        fields["messages"].append({"role": "assistant", "content": request.started})
        fields |= {"continue_final_message": True, "add_generation_prompt": False}
    if request.tools:
        fields["tools"] = list(request.tools)
    return fields


def request_body(request: Request, sampling: Mapping[str, object], grammar_field: str) -> dict[str, Any]:
    if request.scored:
        prompt = request.started + request.scored
        return {"prompt": prompt, "max_tokens": 0, "echo": True, "logprobs": 1, "temperature": 0}
    body = conversation(request) | {"max_tokens": request.max_tokens}
    body |= {name: value for name, value in sampling.items() if value is not None}
    if request.top_logprobs:
        body |= {"logprobs": True, "top_logprobs": request.top_logprobs}
    if request.grammar:
        body[grammar_field] = request.grammar if grammar_field == "grammar" else {"grammar": request.grammar}
    return body


def read_reply(request: Request, body: Any) -> Reply | None:
    """None if `body` is no finished completion. Raises ModelError if it lacks the logprobs asked for."""
    try:
        return _read_scored(request, body) if request.scored else _read_chat(request, body)
    except (KeyError, IndexError, TypeError, AttributeError, ValueError):
        return None


def _read_chat(request: Request, body: dict[str, Any]) -> Reply | None:
    choice, usage = body["choices"][0], body.get("usage") or {}
    finish_reason = _text(choice.get("finish_reason"))
    if finish_reason == "content_filter":  # it may have no message
        return Reply(request.key, None, finish_reason)
    message = choice["message"]
    text = message.get("content") or message.get("refusal") or message.get("content")
    reasoning = message.get("reasoning") or message.get("reasoning_content")
    if isinstance(text, list):
        reasoning = reasoning or "".join(_joined(part.get("thinking")) for part in text)  # as Mistral sends it
        text = _joined(text)
    if _text(text) is not None and not text.startswith(request.started):  # some servers repeat the start
        text = request.started + text
    functions = [call["function"] for call in message.get("tool_calls") or ()]
    calls = tuple({"name": _text(each["name"]), "arguments": each.get("arguments")} for each in functions)
    if finish_reason in ("abort", "error") or _is_too_deep([*calls]):
        return None
    return Reply(
        request.key,
        text,
        finish_reason,
        usage.get("prompt_tokens"),
        usage.get("completion_tokens"),
        calls,
        reasoning if isinstance(reasoning, str) and reasoning else None,
        _first_tokens(choice) if request.top_logprobs else (),
        reasoning_tokens=(usage.get("completion_tokens_details") or {}).get("reasoning_tokens"),
    )


def _text(value: object) -> str | None:
    if not isinstance(value, str | None):
        raise TypeError
    return value


def _joined(parts: Any) -> str:
    return "".join(part.get("text") or "" for part in parts) if isinstance(parts, list) else _text(parts) or ""


def _is_too_deep(values: list[Any]) -> bool:
    """For the journal, which is written by recursion."""
    for _ in range(2 * MAX_NESTING):
        containers = [
            each.values() if isinstance(each, dict) else each for each in values if isinstance(each, dict | list)
        ]
        if not (values := [inner for each in containers for inner in each]):
            return False
    return True


def _first_tokens(choice: dict[str, Any]) -> tuple[tuple[str, float], ...]:
    first = ((choice.get("logprobs") or {}).get("content") or [{}])[0]
    if not first.get("top_logprobs"):
        raise ModelError(NO_LOGPROBS)
    # JSON has no minus infinity, so some servers send null for it.
    return tuple(
        (str(each["token"]), float(each["logprob"])) for each in first["top_logprobs"] if each["logprob"] is not None
    )


def _read_scored(request: Request, body: dict[str, Any]) -> Reply:
    echoed = body["choices"][0].get("logprobs") or {}
    count = int((body.get("usage") or {}).get("prompt_tokens") or 0)
    tokens, logprobs = (echoed.get(name) or [] for name in ("tokens", "token_logprobs"))
    if not logprobs or len(logprobs) < count:  # a server that ignores `echo` scores its own words
        raise ModelError(NO_PROMPT_LOGPROBS)
    # Counted from the end: the offsets from the start include special tokens that the prompt does not.
    first = count = count or len(tokens)
    uncovered = len(request.scored)
    while first > 1 and uncovered > 0:
        first -= 1
        uncovered -= len(tokens[first])
    return Reply(request.key, "", "stop", count, 0, scored_logprobs=tuple(map(float, logprobs[first:count])))

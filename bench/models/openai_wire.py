"""Requests and replies as the chat completions API spells them."""

import re
from collections.abc import Mapping
from typing import Any

from apizoo.reading.limits import MAX_NESTING
from bench.errors import ModelError
from bench.models.openai_responses import as_chat_completion
from bench.models.protocol import Reply, Request
from bench.models.refused_calls import REFUSED, REFUSED_CALL, with_refused_call

GRAMMAR_FIELDS = ("structured_outputs", "grammar")  # vLLM's, and llama.cpp's

NO_LOGPROBS = "the server gives no logprobs, which self-check reads. Use vLLM, llama.cpp or --backend transformers"
NO_PROMPT_LOGPROBS = (
    "the server gives no logprobs for a prompt, which perplexity needs. "
    "Use vLLM or --backend transformers, or go without it: --no-perplexity"
)

# Finish reasons, in each provider's words.
_FILTERED = re.compile(r"content_filter|safety|recitation|prohibited|blocklist|spii|sensitive|refusal|guardrail", re.I)
_INTERRUPTED = re.compile(r"abort|error|insufficient_system_resource|cancel|time_?out|\bother\b", re.I)
_CUT_OFF = re.compile(r"length|max_(?:\w+_)?tokens|context_window", re.I)
_STANDARD_FIELDS = "role content refusal annotations audio tool_calls function_call function type index".split()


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
    body = conversation(request)
    if request.max_tokens:
        body["max_tokens"] = request.max_tokens
    body |= {name: value for name, value in sampling.items() if value is not None}
    if request.top_logprobs:
        body |= {"logprobs": True, "top_logprobs": request.top_logprobs}
    if request.grammar:
        body[grammar_field] = request.grammar if grammar_field == "grammar" else {"grammar": request.grammar}
    return body


def read_reply(request: Request, body: Any) -> Reply | None:
    """None if `body` is no finished completion. Raises ModelError if it lacks the logprobs asked for."""
    try:
        if request.scored:
            return _read_scored(request, body)
        return _read_chat(request, body if "choices" in body else as_chat_completion(body))
    except (KeyError, IndexError, TypeError, AttributeError, ValueError):
        return None


def _read_chat(request: Request, body: dict[str, Any]) -> Reply | None:
    choice, usage = body["choices"][0], body.get("usage") or {}
    finish_reason = _finish_reason(choice)
    if finish_reason == "content_filter":  # it may have no message
        return Reply(request.key, None, finish_reason)
    if finish_reason == "error":
        return None
    message: Any = (choice.get("message") or {}) if finish_reason in ("length", REFUSED) else choice["message"]
    text = message.get("content") or message.get("refusal") or message.get("content")
    reasoning = message.get("reasoning") or message.get("reasoning_content")
    if isinstance(text, list):
        reasoning = reasoning or "".join(_joined(part.get("thinking")) for part in text)  # as Mistral sends it
        text = _joined(text)
    if _text(text) is not None and not text.startswith(request.started):  # some servers repeat the start
        text = request.started + text
    sent_calls = message.get("tool_calls") or ()
    functions = [call["function"] for call in sent_calls]
    calls = tuple({"name": _text(each["name"]), "arguments": each.get("arguments")} for each in functions)
    if _is_too_deep([*calls, *_provider_fields(message).values(), *map(_provider_fields, sent_calls)]):
        return None
    is_still_reasoning = finish_reason == "length" and not text
    reply = Reply(
        request.key,
        text,
        finish_reason,
        usage.get("prompt_tokens"),
        usage.get("completion_tokens"),
        calls,
        reasoning if isinstance(reasoning, str) and reasoning else None,
        _first_tokens(choice, is_still_reasoning) if request.top_logprobs else (),
        reasoning_tokens=(usage.get("completion_tokens_details") or {}).get("reasoning_tokens"),
        turn_fields=_provider_fields(message),
        call_fields=tuple(map(_provider_fields, sent_calls)),
    )
    return with_refused_call(reply) if finish_reason == REFUSED else reply


def _finish_reason(choice: dict[str, Any]) -> str | None:
    """In one spelling. OpenRouter gives the provider's own beside its translation."""
    given = _text(choice.get("finish_reason"))
    said = f"{given} {choice.get('native_finish_reason')}"
    meanings = {REFUSED: REFUSED_CALL, "content_filter": _FILTERED, "length": _CUT_OFF, "error": _INTERRUPTED}
    return next((meaning for meaning, words in meanings.items() if words.search(said)), given)


def _provider_fields(part: dict[str, Any]) -> dict[str, Any]:
    """Of a message or a call."""
    return {name: value for name, value in part.items() if name not in _STANDARD_FIELDS and value not in (None, [], {})}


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


def _first_tokens(choice: dict[str, Any], is_still_reasoning: bool) -> tuple[tuple[str, float], ...]:
    first = ((choice.get("logprobs") or {}).get("content") or [{}])[0]
    if not first.get("top_logprobs"):
        if is_still_reasoning:
            return ()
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

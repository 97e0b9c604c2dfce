"""Requests and replies as the chat completions API spells them."""

import hashlib
import re
from typing import Any

from bench.errors import ModelError
from bench.models.protocol import Reply, Request

GRAMMAR_FIELDS = ("structured_outputs", "grammar")  # vLLM's, and llama.cpp's

NO_LOGPROBS = "the server gives no logprobs, which self-check reads. Use vLLM, llama.cpp or --backend transformers"
NO_PROMPT_LOGPROBS = (
    "the server gives no logprobs for a prompt, which perplexity needs. "
    "Use vLLM or --backend transformers, or go without it: --no-perplexity"
)

_MAX_TOOL_NAME = 64


def wire_name(name: str) -> str:
    """A tool name that servers allow. `image.resize` and `image_resize` stay distinct."""
    if re.fullmatch(r"[A-Za-z0-9_]{1,64}", name):
        return name
    dashed = name.replace(".", "-")
    if "-" not in name and re.fullmatch(r"[A-Za-z0-9_-]{1,64}", dashed):
        return dashed
    readable = re.sub(r"[^A-Za-z0-9_]+", "-", name).strip("-")[: _MAX_TOOL_NAME - 10]
    return f"{readable}--{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def wire_names(request: Request) -> dict[str, str]:
    """Each tool's name on the wire. A name that is allowed as it stands is kept."""
    names = [tool["function"]["name"] for tool in request.tools]
    taken = {wire_name(name) for name in names if "-" not in name}
    return {
        name: name if re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name) and name not in taken else wire_name(name)
        for name in names
    }


def endpoint(request: Request) -> str:
    return "/completions" if request.scored else "/chat/completions"


def request_body(model: str, request: Request, grammar_field: str = GRAMMAR_FIELDS[0]) -> dict[str, Any]:
    if request.scored:
        prompt = request.started + request.scored
        return {"model": model, "prompt": prompt, "max_tokens": 0, "echo": True, "logprobs": 1, "temperature": 0}
    body: dict[str, Any] = {
        "model": model,
        "messages": list(request.messages),
        "max_tokens": request.max_tokens,
        "temperature": request.temperature,
        "seed": request.seed,
    }
    if request.started:
        body["messages"].append({"role": "assistant", "content": request.started})
        body |= {"continue_final_message": True, "add_generation_prompt": False}
    if request.top_logprobs:
        body |= {"logprobs": True, "top_logprobs": request.top_logprobs}
    if request.grammar:
        body[grammar_field] = request.grammar if grammar_field == "grammar" else {"grammar": request.grammar}
    if request.tools:
        names = wire_names(request)
        functions = (tool["function"] | {"name": names[tool["function"]["name"]]} for tool in request.tools)
        body["tools"] = [{"type": "function", "function": function} for function in functions]
    return body


def read_reply(request: Request, body: Any) -> Reply:
    """Raises ValueError if `body` is no chat completion, and ModelError if it lacks the logprobs asked for."""
    try:
        if request.scored:
            return _read_scored(request, body)
        choice = body["choices"][0]
        message, usage = choice["message"], body.get("usage") or {}
        text = message.get("content") or message.get("refusal") or message.get("content")
        if isinstance(text, list):
            text = "".join(part.get("text") or "" for part in text)
        if not isinstance(text, str | None) or choice.get("finish_reason") in ("abort", "error"):
            raise TypeError
        if text is not None and not text.startswith(request.started):  # some servers repeat the start
            text = request.started + text
        own_names = {wire: name for name, wire in wire_names(request).items()}
        functions = [call["function"] for call in message.get("tool_calls") or ()]
        return Reply(
            request.key,
            text,
            choice.get("finish_reason"),
            usage.get("prompt_tokens"),
            usage.get("completion_tokens"),
            tuple(
                {"name": own_names.get(each["name"], each["name"]), "arguments": each.get("arguments")}
                for each in functions
            ),
            message.get("reasoning") or message.get("reasoning_content"),
            _first_tokens(choice) if request.top_logprobs else (),
        )
    except (KeyError, IndexError, TypeError, AttributeError):
        raise ValueError(f"the reply is not a finished chat completion: {str(body)[:200]}") from None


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
    count = (body.get("usage") or {}).get("prompt_tokens")
    tokens, logprobs = (echoed.get(name) or [] for name in ("tokens", "token_logprobs"))
    if not logprobs or len(logprobs) < (count or 0):  # a server that ignores `echo` scores its own words
        raise ModelError(NO_PROMPT_LOGPROBS)
    # Counted from the end: the offsets from the start include special tokens that the prompt does not.
    first = count = count or len(tokens)
    uncovered = len(request.scored)
    while first > 1 and uncovered > 0:
        first -= 1
        uncovered -= len(tokens[first])
    return Reply(request.key, "", "stop", count, 0, scored_logprobs=tuple(map(float, logprobs[first:count])))

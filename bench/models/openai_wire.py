"""Requests and replies as the chat completions API spells them."""

import hashlib
import re
from typing import Any

from bench.models.protocol import Reply, Request

GRAMMAR_FIELDS = ("structured_outputs", "grammar")  # vLLM's, and llama.cpp's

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


def request_body(model: str, request: Request, grammar_field: str = GRAMMAR_FIELDS[0]) -> dict[str, Any]:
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
    if request.grammar:
        body[grammar_field] = request.grammar if grammar_field == "grammar" else {"grammar": request.grammar}
    if request.tools:
        names = wire_names(request)
        functions = (tool["function"] | {"name": names[tool["function"]["name"]]} for tool in request.tools)
        body["tools"] = [{"type": "function", "function": function} for function in functions]
    return body


def read_reply(request: Request, body: Any) -> Reply:
    """Raises ValueError if `body` is no chat completion."""
    try:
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
        )
    except (KeyError, IndexError, TypeError, AttributeError):
        raise ValueError(f"the reply is not a finished chat completion: {str(body)[:200]}") from None

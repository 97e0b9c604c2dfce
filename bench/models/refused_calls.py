"""Some providers refuse the model's own call, as invented or malformed. That call is still the model's answer."""

import re
from dataclasses import replace

from apizoo.reading.limits import TooComplexError
from apizoo.reading.tools import find_written
from bench.models.protocol import Reply

REFUSED = "refused_call"  # the finish reason of such a reply
# Gemini's finish reasons, Groq's codes and messages, and the errors of the parsers in Ollama and llama.cpp.
REFUSED_CALL = re.compile(
    r"malformed_function_call|function_call_filter|unexpected_tool_call|tool_use_failed|output_parse_failed"
    r"|tool call validation failed|failed to call a function|tool call parsing failed|xml syntax error"
    r"|(?:error parsing|failed to parse) tool call",
    re.I,
)

_NOT_OFFERED = re.compile(r"attempted to call tool '([\w.-]+)")
_QUOTED = re.compile(r"raw='(.*)', err=", re.S)
_FIRST_NAME = re.compile(r"(?:\A\s*|<function=|\bdefault_api\.)([\w.-]+)=?[({]")
_UNREADABLE = "(the server could not read them)"


def quoted_call(message: str) -> str:
    """What the model wrote, where an error's message quotes it."""
    quoted = _QUOTED.search(message)
    return quoted[1] if quoted else ""


def with_refused_call(reply: Reply, message: str = "") -> Reply:
    """Where the reply shows no call that can be read, it gains a broken one, under the name that was tried."""
    reply = replace(reply, finish_reason=REFUSED)
    if reply.tool_calls or _shows_a_named_call(reply.answer.text):
        return reply
    named = _NOT_OFFERED.search(message) or _FIRST_NAME.search(reply.answer.text)
    return replace(reply, tool_calls=({"name": named[1] if named else None, "arguments": _UNREADABLE},))


def _shows_a_named_call(text: str) -> bool:
    try:
        return any(getattr(call, "name", True) for call in find_written(text))
    except TooComplexError:
        return False

"""The turns of a conversation: plain dicts, in the shape of OpenAI's chat API."""

from typing import Any, Literal, NotRequired, TypedDict


class SystemMessage(TypedDict):
    role: Literal["system"]
    content: str


class UserMessage(TypedDict):
    role: Literal["user"]
    content: str


class CalledFunction(TypedDict):
    name: str
    arguments: str  # JSON


class MessageToolCall(TypedDict):
    id: str
    type: Literal["function"]
    function: CalledFunction
    provider_fields: NotRequired[dict[str, Any]]  # what its server sent with it and wants back, such as a signature


class AssistantMessage(TypedDict):
    role: Literal["assistant"]
    content: str
    tool_calls: NotRequired[list[MessageToolCall]]
    provider_fields: NotRequired[dict[str, Any]]  # likewise, such as its reasoning


class ToolMessage(TypedDict):
    """The result of one tool call."""

    role: Literal["tool"]
    content: str
    tool_call_id: str


Message = SystemMessage | UserMessage | AssistantMessage | ToolMessage


def text_message(role: str, content: str) -> Message:
    """A turn whose role is known only at run time."""
    if role == "system":
        return {"role": "system", "content": content}
    if role == "user":
        return {"role": "user", "content": content}
    if role == "assistant":
        return {"role": "assistant", "content": content}
    raise ValueError(f"a turn of text is the system's, the user's or the assistant's, not {role!r}")

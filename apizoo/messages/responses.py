"""The assistant's messages in a provider's response."""

from typing import Any

from apizoo.conversation import Message
from apizoo.messages.decoding import FINISH_KEYS, ROLES, read_reply
from apizoo.messages.fields import UnreadableError, first, objects, shown, text_of


def read_response(response: Any) -> list[Message]:
    """One for each choice or candidate."""
    if isinstance(response, str):
        if response.lstrip().startswith(("data:", "event:", "{", "[")):
            raise UnreadableError(f"the response is a stream, or JSON that was cut short: {shown(response)}")
        return [Message(texts=[response])]
    if isinstance(response, list):
        response = {"output": response}
    if not isinstance(response, dict):
        raise UnreadableError("the request has no response")
    if response.get("error"):
        raise UnreadableError(f"the request failed: {shown(response['error'])}")
    if choices := objects(first(response, "choices", "candidates"), "choices"):
        return [*map(_choice, choices)]
    if ROLES.get(text_of(response, "role") or "") == "assistant":
        return [read_reply([response], text_of(response, *FINISH_KEYS))]
    if isinstance(output := response.get("output"), list):
        details = response.get("incomplete_details")
        reason = text_of(details, "reason") if isinstance(details, dict) else None
        return [read_reply(objects(output, "output"), reason or text_of(response, "status"))]
    raise UnreadableError(f"the response has no choices, candidates, content or output: {shown(response)}")


def _choice(choice: dict[str, Any]) -> Message:
    message, reason = first(choice, "message", "content"), text_of(choice, *FINISH_KEYS)
    if isinstance(message, dict):
        return read_reply([{"parts": None, **message} if "content" in choice else message], reason)
    if choice.get("delta") is not None:
        return Message(error="the response is a piece of a stream; log the whole response")
    if isinstance(choice.get("text"), str):
        return read_reply([{"content": choice["text"]}], reason)
    if message is None and reason and reason.isupper():  # Gemini leaves out the content that it withholds
        return read_reply([], reason)
    return Message(error=f"a choice has no message: {shown(choice)}")

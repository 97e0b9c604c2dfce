"""A conversation with a model, whichever provider's shape it was written in."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Role = Literal["system", "user", "assistant", "tool", "unknown"]


class MessageCall(NamedTuple):
    name: str | None  # None where the provider says only that a call was malformed
    arguments: Any  # as written: an object, or text that should be JSON
    namespace: str | None = None
    is_built_in: bool = False  # the provider defines the tool, so the request has no schema for it
    id: str | None = None


class ToolResult(NamedTuple):
    call_id: str | None
    content: Any  # as written: text, parts or an object
    is_error: bool = False


@dataclass(slots=True)
class Message:
    """All that one party said and called before another spoke. Reasoning is left out."""

    role: Role = "assistant"
    texts: list[str] = field(default_factory=list)
    calls: list[MessageCall] = field(default_factory=list)
    results: list[ToolResult] = field(default_factory=list)
    has_other_content: bool = False  # such as an image or a file
    model: str | None = None
    finish_reason: str | None = None
    error: str | None = None  # why it could not be read whole

    @property
    def text(self) -> str:
        return "\n".join(self.texts)


class ToolExchange(NamedTuple):
    """A call with its result. Either may be missing from a conversation."""

    call: MessageCall | None
    result: ToolResult | None


@dataclass(slots=True)
class Conversation:
    messages: list[Message] = field(default_factory=list)

    def exchanges(self) -> Iterator[ToolExchange]:
        """Each result as it comes, with the call of its id or else the first that waits; then the calls left waiting.

        A call waits until someone says anything but a result.
        """
        waiting: list[MessageCall] = []
        for message in self.messages:
            if message.role == "assistant":  # which holds the results of its provider's own tools
                yield from (ToolExchange(call, None) for call in waiting)
                waiting = [*message.calls]
            for result in message.results:
                fitting = (place for place, call in enumerate(waiting) if result.call_id in (None, call.id))
                place = next(fitting, None)
                yield ToolExchange(None if place is None else waiting.pop(place), result)
            if message.role != "assistant" and (message.text or not message.results):
                yield from (ToolExchange(call, None) for call in waiting)
                waiting = []
        yield from (ToolExchange(call, None) for call in waiting)

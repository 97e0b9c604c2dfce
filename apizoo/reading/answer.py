"""A model's answer: its text with the reasoning split off, and its native tool calls."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from apizoo.reading.excerpt import Excerpt
from apizoo.reading.text.reasoning import find_reasoning
from apizoo.reading.tools import read_native
from apizoo.reading.tools.call import ToolCall

NativeCalls = Sequence[Mapping[str, Any]]


class Answer(NamedTuple):
    response: str  # as the model wrote it; every span counts in this
    said: Excerpt  # the response without its reasoning
    tool_calls: tuple[ToolCall, ...] = ()

    @classmethod
    def of(cls, response: str | None, tool_calls: NativeCalls = ()) -> "Answer":
        """`tool_calls` may be in any provider's shape."""
        said = Excerpt(text := response or "")
        if spans := find_reasoning(text):
            # A line break keeps the words on the two sides of a block apart.
            said = said.edit([(start, end, "\n" if start and end < len(text) else "") for start, end in spans])
        return cls(text, said, tuple(read_native(tool_calls)) if tool_calls else ())

    @property
    def text(self) -> str:
        return self.said.text

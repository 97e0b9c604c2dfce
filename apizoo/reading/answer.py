"""A model's answer, with its reasoning split off."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from apizoo.reading.excerpt import Excerpt
from apizoo.reading.reasoning import find_reasoning

NativeCalls = Sequence[Mapping[str, Any]]


@dataclass(frozen=True, slots=True)
class Answer:
    response: str  # as the model wrote it; every span counts in this
    said: Excerpt  # the response without its reasoning

    @classmethod
    def of(cls, response: str | None) -> "Answer":
        whole = Excerpt(response or "")
        return cls(whole.text, whole.edit((*span, "") for span in find_reasoning(whole.text)))

    @property
    def text(self) -> str:
        return self.said.text

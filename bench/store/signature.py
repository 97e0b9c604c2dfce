"""A run's signature: how it was judged, and on what. Only runs that share it are ranked together."""

import re
from dataclasses import dataclass

_TEXT = re.compile(r"(?P<rules>.+)-j(?P<judge_version>[0-9]+)-c(?P<catalog>\w+)-t(?P<tasks>\w+)")


@dataclass(frozen=True)
class Signature:
    rules: str
    judge_version: int
    catalog: str  # the start of its hash
    tasks: str  # the start of theirs

    @classmethod
    def parse(cls, text: str) -> "Signature":
        if not (parts := _TEXT.fullmatch(text)):
            raise ValueError(f"{text!r} is no run's signature")
        return cls(parts["rules"], int(parts["judge_version"]), parts["catalog"], parts["tasks"])

    @property
    def judging(self) -> str:
        """All but the tasks. Runs that share it can be compared on the tasks that both have."""
        return f"{self.rules}-j{self.judge_version}-c{self.catalog}"

    def __str__(self) -> str:
        return f"{self.judging}-t{self.tasks}"

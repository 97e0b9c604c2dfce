"""Verifying a turn against the tools that its request offered."""

from collections.abc import Callable

from bench.judge import Judge
from bench.models.protocol import Reply
from bench.strategies.catalog_verifier import CatalogVerifier
from bench.strategies.loop import Counterexample


class ToolVerifier:
    """Making no call may be right, so it passes."""

    retry = "Make the calls again, corrected, or say that no tool fits."

    def __init__(self, judge_for: Callable[[str], Judge]) -> None:
        """`judge_for` takes a request's key."""
        self._judge_for = judge_for

    def verify(self, reply: Reply) -> Counterexample | None:
        judge = self._judge_for(reply.key)
        if judge.declines(reply.text, reply.tool_calls):
            return None
        return CatalogVerifier(judge).verify(reply)

"""BFCL's verdicts, for comparing with its leaderboard. Its quirks are kept, and nothing is evaluated."""

from bench.judge.rules.bfcl.decoding import usual_form
from bench.judge.rules.bfcl.rules import BfclRules

__all__ = ["BfclRules", "usual_form"]

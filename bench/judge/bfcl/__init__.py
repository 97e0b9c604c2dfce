"""BFCL's verdicts, for comparing with its leaderboard. Its quirks are kept, and nothing is evaluated."""

from bench.judge.bfcl.decoding import usual_form
from bench.judge.bfcl.rules import BfclJudge

__all__ = ["BfclJudge", "usual_form"]

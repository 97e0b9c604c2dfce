"""Extract, match, decide. Pure: no files, no model, and an answer is never run."""

from bench.judge.strict import JUDGE_VERSION, Judge
from bench.judge.verdict import Judgement

__all__ = ["JUDGE_VERSION", "Judge", "Judgement"]

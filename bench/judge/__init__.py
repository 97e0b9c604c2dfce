"""Read, check, grade. It reads no file and asks no model, and an answer is never run."""

from bench.judge.strict import JUDGE_VERSION, Judge
from bench.judge.verdict import Finding, Judgement

__all__ = ["JUDGE_VERSION", "Finding", "Judge", "Judgement"]

"""Checking what an answer uses against catalogs. Nothing here knows a task."""

from bench.judge.check.checkers import Checkers, check
from bench.judge.check.result import Checked, CheckedAnswer

__all__ = ["Checked", "CheckedAnswer", "Checkers", "check"]

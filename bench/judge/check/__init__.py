"""Checking what an answer uses against catalogs. Nothing here knows a task."""

from bench.judge.check.environment import Environment, check
from bench.judge.check.result import Checked, Findings

__all__ = ["Checked", "Environment", "Findings", "check"]

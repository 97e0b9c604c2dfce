"""A scan's faults and totals, as people and other programs read them."""

from bench.scanning.formats.github import github_lines
from bench.scanning.formats.sarif import sarif_log
from bench.scanning.formats.text import text_lines

__all__ = ["github_lines", "sarif_log", "text_lines"]

"""A scan's faults and totals, as people and other programs read them."""

from bench.scanning.formats.github import github_lines
from bench.scanning.formats.sarif import sarif_lines
from bench.scanning.formats.text import text_lines

FORMATS = {"text": text_lines, "github": github_lines, "sarif": sarif_lines}

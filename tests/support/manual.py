"""The manual's examples, which tests run."""

import re

from support.data import ROOT


def section(page, heading):
    """Its text, up to the next heading of the second level."""
    return (ROOT / "docs" / page).read_text().split(f"\n## {heading}\n")[1].partition("\n## ")[0]


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)

"""From checked uses to findings, each at its place in the answer."""

from collections.abc import Iterator

from apizoo.entries import Function
from apizoo.signature import show_signature
from bench.judge.check import Checked, Findings
from bench.judge.verdict import Finding

LONGEST_NAME = 400
LONGEST_EXPLANATION = 2000


def placed(findings: Findings) -> Iterator[Finding]:
    text, position, line, line_start = findings.response, 0, 1, 0
    for number, each in enumerate(findings.uses, 1):
        place = number, 1
        if each.use.span:
            start = findings.part.source.origin(each.use.span.start)
            if breaks := text.count("\n", position, start):
                line, line_start = line + breaks, text.rfind("\n", position, start) + 1
            position, place = start, (line, start - line_start + 1)
        name, explanation = each.name[:LONGEST_NAME], each.explanation[:LONGEST_EXPLANATION]
        finding = Finding(
            each.status, str(each.reason), name, *place, each.suggestions, explanation, each.api, _real_signature(each)
        )
        finding.use = number - 1
        if each.change:
            kind, finding.since, finding.replacement = each.change
            finding.stale, finding.deprecated = kind == "stale", kind == "deprecated"
        yield finding


def by_use(findings: Findings) -> Iterator[tuple[Checked, Finding]]:
    return ((findings.uses[each.use], each) for each in placed(findings))


def _real_signature(checked: Checked) -> str:
    function = (checked.signature or checked.meant) if checked.faults else None
    if not isinstance(function, Function) or function.is_attribute:
        return ""
    return show_signature(function.id, function.parameters)[:LONGEST_EXPLANATION]
